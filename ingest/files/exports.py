"""Recognises the personal exports of X and Telegram. Most files in them are private, and are never read."""

import hashlib
import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from functools import cache

from ingest.files.input_file import Input
from ingest.records import Damaged, reading

X_START = re.compile(r"\s*window\.(?:YTD\.(\w+)\.part\d+|__THAR_CONFIG)\s*=")
X_READ = ("account", "profile", "tweets", "tweet", "follower", "following")
X_ONLY = "of an X archive only the account, its profile, posts and follows are read, and no messages or media"
_STRING = r'"(?:[^"\\]|\\.)*+"'
_PLAIN_FIELDS = rf'(?:[^{{}}"]|{_STRING}){{0,200}}?'
_CHAT_TYPE = (
    "(?:public|private|personal|bot)_(?:channel|supergroup|group|chat)|saved_messages|replies|verification_codes"
)
TELEGRAM_CHAT = re.compile(
    rf'[\s\[]*+\{{(?={_PLAIN_FIELDS}"type"\s*:\s*"(?:{_CHAT_TYPE})"){_PLAIN_FIELDS}"messages"\s*:\s*\['
)
# The export of a whole account begins with whichever part was chosen first.
TELEGRAM_ACCOUNT = re.compile(
    rf'\s*+\{{\s*+(?P<about>"about"\s*:\s*{_STRING}\s*,\s*)?'
    r'(?:"personal_information"\s*:|"(?:(?:left_)?chats|(?:frequent_)?contacts)"\s*:\s*\{\s*"(?:about|list)"'
    r'|(?(about)"(?:profile_pictures|profile_music|stories|sessions|web_sessions|other_data)"|(?!)))'
)
# What belongs to an export, by its name in the export's folder. The user may keep other data beside it.
_X_DATA = re.compile(r".*\.js|\w+_media|README\.txt")
_X_VIEWER = re.compile(r"assets|.*\.html")
_TELEGRAM_MEDIA = re.compile(
    r"chats|lists|contacts|files|photos|stickers|stories|profile_\w+|video_files|(voice|round_video)_messages"
)
_START = 8192  # bytes

Folder = tuple[str, ...]


def without_private(files: list[Input]) -> list[Input]:
    """`files` without the private files of any export among them. Only the start of each file is looked at."""
    own: dict[Folder, list[re.Pattern[str]]] = defaultdict(list)
    wanted: dict[Input, Input] = {}
    archives: dict[Folder, Input] = {}
    companions = cache(_companions)
    for file in files:
        folder, name = file.parts[:-1], file.parts[-1]
        start = _start(file) if file.kind != "stray" and name.endswith((".js", ".json", ".txt")) else ""
        if found := X_START.match(start):
            first = archives.setdefault(folder, file)
            if found[1] in X_READ:
                beside, digest = companions(first)
                wanted[file] = replace(file, companions=beside, detail=digest)
        elif TELEGRAM_CHAT.match(start) or TELEGRAM_ACCOUNT.match(start):
            if name == "result.json":
                own[folder].append(_TELEGRAM_MEDIA)
            wanted[file] = file
    read = {file.parts[:-1] for file in wanted}
    for folder, first in archives.items():
        own[folder].append(_X_DATA)
        if folder[-1] == "data":
            own[folder[:-1]].append(_X_VIEWER)
        if folder not in read:
            wanted[first] = replace(first, kind="damaged", detail=X_ONLY)

    def is_private(parts: Folder) -> bool:
        return any(names.fullmatch(part) for at, part in enumerate(parts) for names in own.get(parts[:at], ()))

    return [wanted.get(file, file) for file in files if not own or file in wanted or not is_private(file.parts)]


def _start(file: Input) -> str:
    with suppress(Damaged, OSError), file.open() as raw, reading(1):  # which is reported when the file is read
        return raw.read(_START).decode("utf-8-sig", "replace")
    return ""


def _companions(file: Input) -> tuple[tuple[Input, ...], str]:
    """The files that name an archive's owner and hold its long posts, and a digest of them.

    Two owners may have the same follower.js, so the digest is part of each file's identity.
    """
    found = file.beside(r"account\.js|note[-_]tweet(-part\d+)?\.js")
    digest = hashlib.sha256()
    for each in found:
        with suppress(Damaged, OSError), each.unpacked() as (raw, _), reading(1):
            digest.update(hashlib.file_digest(raw, "sha256").digest())
    return found, digest.hexdigest()

"""Erases accounts on request, from every file in the project."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from cypher.errors import FlocklensError
from cypher.graph import external_uri
from cypher.project import Copy, Project, backup, hashes, integrity, others_in
from ingest import store
from ingest.store import upgrade
from ingest.store.sync import synchronise
from ingest.undo import erasing, finding, forgotten, purge, requests
from ingest.undo.finding import Account
from ingest.undo.gone import Gone


@dataclass(frozen=True)
class Plan:
    gone: Gone
    matched: list[Account]
    # The ids and handles that match no account, and are kept out of later loads. Each has the accounts it may mean.
    not_loaded: dict[str, list[Account]]
    shared_names: list[str]  # the ids of Telegram's display names that stay, since other accounts have them too
    labels: int
    removed: list[Path]  # the models, reports and exports in the project that go too
    rebuilds: bool  # the graph is rebuilt, because its files would keep the deleted bytes

    @property
    def named(self) -> list[str]:
        return [*(account.id for account in self.matched), *self.not_loaded]

    @property
    def posts(self) -> int:
        return len(self.gone.posts) + len(self.gone.shared_ids)

    @property
    def finds_nothing(self) -> bool:
        return not (self.matched or self.posts or self.labels)


def plan(project: Project, given: Iterable[str]) -> Plan:
    """What would be erased. Each of `given` is an id, a handle, a profile link, or a file of those or of X's events."""
    accounts, posts = requests.read(project, given := list(given))
    asked = {text: finding.names_of(text) for text in accounts}
    upgrade.records(project)
    integrity.require_whole(project)
    with forgotten.records(project, [store.folder(project, each) for each in store.summaries(project)]) as db:
        found = finding.match(db, asked)
        unmatched = finding.similar(db, [text for text in asked if text not in found])
        for text, similar in unmatched.items():
            _require_account(text, asked[text], similar, may_be_file=text in given)
        names = [*found.values(), *(name for text in unmatched for name in asked[text])]
        holders = [f"holder of {name}" for name in names if finding.is_handle(name)]
        gone = forgotten.find(db, hashes.read(project).adding([*names, *holders, *(f"post {id}" for id in posts)]))
        by_name = forgotten.ids_by_name(db)
        shared = finding.match(db, {id: [] for id in by_name if id not in gone.accounts})
        matched = finding.describe(db, list(dict.fromkeys(found.values())))
    gone.accounts.update(names)
    not_loaded = {asked[text][0]: similar for text, similar in unmatched.items() if text not in gone.posts}
    removed = list(purge.holders(project, gone))
    labels = erasing.count_labels(project, gone)
    return Plan(gone, matched, not_loaded, list(shared), labels, removed, not external_uri())


def _require_account(text: str, names: list[str], similar: list[Account], may_be_file: bool) -> None:
    """Refuse a mistyped path or a display name. Any other unmatched text is just kept out of later loads."""
    if may_be_file and finding.looks_like_path(text):
        raise FlocklensError(f"Nothing was erased. {text} does not exist as a file, and no account has that id.")
    if not names:
        listed = "".join(f"\n  {each}" for each in similar)
        advice = f"These accounts have that name:{listed}" if similar else "No account has that name either."
        raise FlocklensError(f'Nothing was erased. "{text}" is no id, handle or profile link. {advice}')


@dataclass(frozen=True)
class Erased:
    may_still_hold_them: list[Copy]  # outside the project, or not Flocklens's to delete
    own_writes: Path | None  # where the user's additions to the graph went


def forget(project: Project, chosen: Plan) -> Erased:
    """Erase the plan's accounts. This runs even if none matched, as the graph's files may hold an unloaded one."""
    with project.lock():
        if project.has_unfinished_load():
            synchronise(project, quiet=True)
        saved = erasing.commit(project, chosen.gone.hashes)
        synchronise(project, quiet=True)
    return Erased(out_of_reach(project), saved)


def out_of_reach(project: Project) -> list[Copy]:
    """The copies that may still hold erased data, and that Flocklens does not delete."""
    kept = [copy for copy in project.copies() if not Path(copy.path).is_relative_to(project.path)]
    kept += [Copy(backup.REPLACED_KIND, str(path)) for path in backup.replaced_folders(project)]
    return [*dict.fromkeys(kept), *(Copy("your own file", str(path)) for path in others_in(project.path))]

"""The commands' messages, for someone who typed no command."""

import re

from cypher.project import Project
from cypher.project.files import SCRATCH

# Where the dashboard does what a command does, by the command's start.
_PLACES = {
    "ingest": "the Data page",
    "ingest labels": "“Import labels” on the Data page",
    "ingest status": "the Overview",
    "analytics refresh": "“Update”",
    "analytics clusters": "the Clusters page",
    "analytics coordination": "the Rings page",
    "analytics stories": "the Stories page",
    "analytics sides": "the Sides page",
    "analytics train": "the Predictions page",
    "cypher start": "“Start the database”",
}
# The inputs that are not named after their options.
_OPTIONS = {"map": "Columns", "all": "All are of the class", "class": "Classes"}
# A table's fields, where their own names would not do.
FIELDS = {
    "text": "Text",
    "screen_name": "Handle",
    "user_id": "Account id",
    "user": "Handle or id",
    "name": "Display name",
    "created_at": "Date and time",
    "time": "Time of day",
    "id": "Post id",
    "permalink": "Link to the post",
    "retweet_id": "Retweeted post",
    "reply_id": "Answered post",
    "quote_id": "Quoted post",
    "urls": "Links",
    "lang": "Language",
    "description": "Bio",
}
_COMMAND = r"`((ingest|analytics|cypher) \w+)[^`]*`"
_MAPPING = r"--map (?:'([\w:]+)=([^']*)'|([\w:]+)=([^\s,;]*?)(?=[,;.]?(?:\s|$)))"
_OPTION = r"(?<![^\s'(])--([a-z][a-z-]*)(?: [A-Z]{2,}\b)?"


def without_commands(message: str) -> str:
    """Options become fields. The server's address goes, as does advice to run a command, unless it is the cause."""
    return "\n".join(map(_line, message.split("\n")))


def without_folders(project: Project, text: str) -> str:
    """An uploaded file goes by its name, wherever the project put it."""
    return re.sub(rf"{re.escape(str(project.path / 'tmp'))}.(uploads|{re.escape(SCRATCH)}\w+).", "", text)


def plainly(project: Project, message: str) -> str:
    return without_commands(without_folders(project, message))


def _line(line: str) -> str:
    cause, *advice = re.split(r"(?<=\.) ", line)
    line = " ".join([cause, *(each for each in advice if not re.search(_COMMAND, each))])
    line = re.sub(_COMMAND, lambda found: _PLACES.get(found[1]) or _PLACES.get(found[2], found[0]), line)
    line = re.sub(r"(--map (?:'[^']*'|\S+)) (?=--map)", r"\1, ", line)
    line = re.sub(r" at (?:bolt|neo4j)[+\w]*://[\w.-]+(?::\d+)?", "", line)
    line = re.sub(_MAPPING, _mapping, line.replace("--map field=column", "--map"))
    line = re.sub(_OPTION, lambda found: f"“{_OPTIONS.get(found[1], found[1].replace('-', ' ').capitalize())}”", line)
    return line[:1].upper() + line[1:] if cause.startswith("`") else line


def _mapping(found: re.Match[str]) -> str:
    field, column = found[1] or found[3], found[2] or found[4]
    return f"“{'a column' if column == 'COLUMN' else column or 'no column'}” for {FIELDS.get(field, field)}"

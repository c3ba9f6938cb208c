"""The dashboard's words for what a message holds as values: options, remedies and uploaded files."""

from analytics.finding import StoredFinding
from analytics.findings import FINDINGS
from cypher.errors import Option, Remedy

# The label of the box that stands for each option.
BOXES = {
    "all": "Class of all listed accounts",
    "author": "Author",
    "class": "Class names",
    "cluster": "From cluster",
    "dates": "Dates",
    "encoding": "Encoding",
    "followed-by": "Followed by",
    "followers-of": "Followers of",
    "layout": "Layout",
    "map": "Columns",
    "others": "Class of all other accounts",
    "platform": "Platform",
    "relation": "Edges of the relation",
    "relations": "Relations",
    "resolution": "Resolution",
    "seed": "Terms",
    "since": "From",
    "size": "Accounts to draw",
    "task": "Task",
    "until": "To",
    "window": "Time window in seconds",
}
# The labels of a table's fields, where they are not the fields' own names.
_FIELDS = {
    "screen_name": "Handle",
    "user_id": "Account id",
    "user": "Handle or id",
    "name": "Display name",
    "created_at": "Date and time",
    "time": "Time of day",
    "id": "Post id",
    "permalink": "Link to the post",
    "retweet_id": "Retweeted post",
    "reply_id": "Post replied to",
    "quote_id": "Quoted post",
    "urls": "Links",
    "lang": "Language",
    "description": "Bio",
}
# The commands that one click may run, since they delete nothing: each one's button, and the title of its job.
BUTTONS: dict[tuple[str, ...], tuple[str, str]] = {
    ("analytics", "refresh"): ("Update", "Updating the project"),
    ("analytics", "train"): ("Train", "Training"),
    ("cypher", "project"): ("Build the relations", "Building the relations"),
    ("cypher", "start"): ("Start the database", "Starting the database"),
}
BUTTONS |= {
    kind.COMMAND: (f"Find {kind.KIND}", f"Finding {kind.KIND}") for kind in FINDINGS if issubclass(kind, StoredFinding)
}
# The page that does the work of a command, and the section of that page.
PAGES: dict[tuple[str, ...], tuple[str, str | None]] = {
    ("analytics", "audit"): ("predictions", "Audits"),
    ("analytics", "sides"): ("sides", None),
    ("analytics", "similar"): ("account", "More like these"),
    ("analytics", "train"): ("predictions", None),
    ("cypher", "backup"): ("data", "Back up"),
    ("ingest", "features"): ("data", "Add files"),
    ("ingest", "forget"): ("data", "Forget accounts"),
    ("ingest", "history"): ("data", "What is loaded"),
    ("ingest", "labels"): ("data", "Import labels"),
    ("ingest", "load"): ("data", "Add files"),
    ("ingest", "unload"): ("data", "What is loaded"),
}


def field(name: str) -> str:
    return _FIELDS.get(name, name.replace("_", " ").capitalize())


def option(named: Option) -> str:
    """An option by the label of its box. An option that has no box is given as a terminal takes it."""
    if named.name not in BOXES:
        return str(named)
    value = named.value or ""
    name, equals, column = value.partition("=")
    if named.name == "map" and equals and name.lower() != "field":
        return f"“{field(name)}”" if column == "COLUMN" else f"“{field(name)}: {column or '(no column)'}”"
    has_value = value and not value.isupper() and named.name != "map"
    return f"“{BOXES[named.name]}: {value}”" if has_value else f"“{BOXES[named.name]}”"


def button(remedy: Remedy) -> tuple[str, str] | None:
    """The button and the job's title for a remedy that needs no input from the user."""
    needs_input = any(word.isupper() for word in remedy.command)
    return None if needs_input else BUTTONS.get(remedy.command[:2])

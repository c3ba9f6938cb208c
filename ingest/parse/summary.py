"""What a file held, and how it was read. The project keeps this for each loaded file."""

import json
from dataclasses import dataclass, field, replace

import msgspec

from cypher.serialise import from_json
from ingest.parse.rejects import RejectedLine
from ingest.readers import MAPPABLE

EMPTY = "empty in the first rows"  # a reason why a column is unused
READER = 3  # the readers' version: raise it when they read a file differently, so that it is read again


@dataclass(kw_only=True)
class ColumnFindings:
    """What was found of a table, or of JSON, that has no fixed format."""

    layout: str | None = None  # the name of the one that it was read by
    platform: str | None = None
    platform_evidence: str | None = None  # None if the platform is only assumed
    unused_reasons: dict[str, str] = field(default_factory=dict)  # every unused column, with why
    notable_columns: dict[str, str] = field(default_factory=dict)  # unused ones that may matter, with what they hold

    def joined(self, other: "ColumnFindings") -> "ColumnFindings":
        """With those of other records in the same file."""
        return replace(
            self if self.platform_evidence or not other.platform else other,
            unused_reasons=self.unused_reasons | other.unused_reasons,
            notable_columns=self.notable_columns | other.notable_columns,
        )


@dataclass(kw_only=True)
class FileSummary(ColumnFindings):
    reader: int = 1
    formats: dict[str, int] = field(default_factory=dict)  # how many records of each were used
    columns: dict[str, str] = field(default_factory=dict)  # of a table: the column that each field came from
    unused_columns: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)  # on what was inferred, repaired or found to be missing
    dropped: dict[str, int] = field(default_factory=dict)  # bad optional fields, which their records load without
    passed_over: dict[str, int] = field(default_factory=dict)
    rows: dict[str, int] = field(default_factory=dict)  # the fields of `accounting.Rows`, as it was loaded
    rejected: int = 0
    rejects: list[RejectedLine] = field(default_factory=list)  # the first of them
    rejects_file: str | None = None  # the name of the file of rejected records

    @property
    def has_chosen_columns(self) -> bool:
        """Whether Flocklens chose the columns, as it does for a file of no fixed format."""
        return bool(self.columns) and any(self.formats.keys() & {each.name, each.json_name} for each in MAPPABLE)

    def stored(self) -> str:
        """JSON in which each reason keeps its options and its remedy."""
        return json.dumps(msgspec.to_builtins(self))

    @staticmethod
    def from_stored(text: str) -> "FileSummary":
        fields = json.loads(text)
        for reject in fields.get("rejects", ()):
            if isinstance(reject["reason"], str):  # as in projects of formats 1 and 2
                reject["reason"] = {"cause": [reject["reason"]]}
        return from_json(FileSummary, fields)

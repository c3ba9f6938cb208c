"""An export's manifest.json. Its fields are in the file's order."""

from dataclasses import dataclass, field

from analytics.features.encoding import Scaler, TextEncoding
from cypher.results.records import ProjectionReport

FORMAT_VERSION = 1
MANIFEST = "manifest.json"


@dataclass(frozen=True)
class Sizes:
    accounts: int
    posts: int
    edges: dict[str, int]


@dataclass(frozen=True)
class LabelledTask:
    classes: list[str]
    labelled: int | None = None


@dataclass(frozen=True, kw_only=True)
class Manifest:
    """MGTAB's download has no manifest, so the fields that can't be inferred from its tensors have defaults."""

    format_version: int = FORMAT_VERSION
    projection: ProjectionReport | None = None
    relations: list[str]
    counts: Sizes = field(default_factory=lambda: Sizes(0, 0, {}))
    edges_left_out: dict[str, int] = field(default_factory=dict)  # edges to accounts that are not rows
    features: list[str]
    extra_features: list[str]
    scaler: Scaler
    text: TextEncoding
    tasks: dict[str, LabelledTask] = field(default_factory=dict)
    files: list[str] = field(default_factory=list)

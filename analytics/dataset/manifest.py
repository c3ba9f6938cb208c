"""An export's manifest.json. Its fields are in the file's order."""

from dataclasses import dataclass, field, replace
from itertools import accumulate

from analytics.features.encoding import Scaler, TextEncoding
from analytics.features.profile import PROPERTIES
from cypher.results.records import ProjectionReport
from cypher.serialise import optional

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


@dataclass(frozen=True)
class EdgeType:
    source: str
    name: str
    target: str
    edges: int


@dataclass(frozen=True)
class FullGraph:
    """What `--full` adds: the number of nodes and the names of the features, by type of node, and the types of edge."""

    nodes: dict[str, int]
    edge_types: list[EdgeType]
    features: dict[str, list[str]] = field(default_factory=dict)  # the users' are the manifest's own

    def spans(self) -> list[tuple[EdgeType, slice]]:
        """Each type of edge, with its columns of full_edge_index.pt."""
        ends = accumulate(kind.edges for kind in self.edge_types)
        return [(kind, slice(end - kind.edges, end)) for kind, end in zip(self.edge_types, ends, strict=True)]


@dataclass(frozen=True, kw_only=True)
class Manifest:
    """A data set of tensors has no manifest, so the fields that can't be inferred from it have defaults."""

    format_version: int = FORMAT_VERSION
    projection: ProjectionReport | None = None
    relations: list[str]
    definitions: dict[str, str] | None = optional()  # the query of each relation that the user defined
    counts: Sizes = field(default_factory=lambda: Sizes(0, 0, {}))
    edges_left_out: dict[str, int] = field(default_factory=dict)  # edges to accounts that are not rows
    features: list[str]
    own_features: list[str] = field(default_factory=list)  # the last of `features`, which the user gave
    extra_features: list[str]
    scaler: Scaler
    text: TextEncoding
    tasks: dict[str, LabelledTask] = field(default_factory=dict)
    full: FullGraph | None = optional()
    files: list[str] = field(default_factory=list)

    def with_text(self, text: TextEncoding | None = None) -> "Manifest":
        """The manifest with this text encoding, or its own, and with a name for every column of features.pt."""
        text = text or self.text
        names = [*PROPERTIES, *(f"text_{number}" for number in range(text.width)), *self.own_features]
        return replace(self, features=names, text=text)

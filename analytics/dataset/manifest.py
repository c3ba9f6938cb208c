"""An export's manifest.json. Its fields are in the file's order."""

from dataclasses import dataclass, field, replace

from analytics.features.encoding import Scaler, TextEncoding
from analytics.features.profile import PROPERTIES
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
    """A data set of tensors has no manifest, so the fields that can't be inferred from it have defaults."""

    format_version: int = FORMAT_VERSION
    projection: ProjectionReport | None = None
    relations: list[str]
    counts: Sizes = field(default_factory=lambda: Sizes(0, 0, {}))
    edges_left_out: dict[str, int] = field(default_factory=dict)  # edges to accounts that are not rows
    features: list[str]
    own_features: list[str] = field(default_factory=list)  # the last of `features`, which the user gave
    extra_features: list[str]
    scaler: Scaler
    text: TextEncoding
    tasks: dict[str, LabelledTask] = field(default_factory=dict)
    files: list[str] = field(default_factory=list)

    def with_text(self, text: TextEncoding | None = None) -> "Manifest":
        """The manifest with this text encoding, or its own, and with a name for every column of features.pt."""
        text = text or self.text
        names = [*PROPERTIES, *(f"text_{number}" for number in range(text.width)), *self.own_features]
        return replace(self, features=names, text=text)

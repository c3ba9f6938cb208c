"""The records of signs of automation."""

from dataclasses import dataclass

from cypher.results.records import Result


@dataclass(frozen=True)
class Signs(Result):
    KIND = "signs"
    READ_BY = r"\bsigns\b"

    @property
    def properties(self) -> list[str]:
        return ["signs"]

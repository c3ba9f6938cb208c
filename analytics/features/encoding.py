"""How features were encoded, which an export and a saved model both record."""

from dataclasses import dataclass

Scaler = dict[str, list[int | float]]  # the least and greatest value of each numeric property


@dataclass(frozen=True)
class TextEncoding:
    encoder: str | None
    width: int


NO_TEXT = TextEncoding("none", 0)

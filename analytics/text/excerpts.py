"""The start of a text, for titles and one-line quotes."""


def excerpt(text: str, length: int = 100) -> str:
    """One line of at most `length` characters. It may be cut inside a word, since some scripts have no spaces."""
    text = " ".join(text.split())
    return text if len(text) <= length else text[: length - 1].rstrip() + "…"

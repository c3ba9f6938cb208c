"""Some exports spell a language's name where the platforms give its code."""

import re

_CODES = dict(
    pair.split(":")
    for pair in """
    albanian:sq arabic:ar bengali:bn bulgarian:bg catalan:ca chinese:zh croatian:hr czech:cs danish:da dutch:nl
    english:en estonian:et farsi:fa finnish:fi french:fr german:de greek:el gujarati:gu hebrew:he hindi:hi hungarian:hu
    icelandic:is indonesian:id italian:it japanese:ja korean:ko kurdish:ku latvian:lv lithuanian:lt macedonian:mk
    malay:ms norwegian:no pashto:ps persian:fa polish:pl portuguese:pt romanian:ro russian:ru serbian:sr slovak:sk
    slovenian:sl somali:so spanish:es swahili:sw swedish:sv tagalog:tl tamil:ta telugu:te thai:th turkish:tr
    ukrainian:uk urdu:ur uzbek:uz vietnamese:vi""".split()
)


def code(cell: str) -> str | None:
    """The language code in a cell. If the cell lists several languages, the first one's."""
    words = re.findall(r"[a-z][a-z-]*", cell[:60].lower())
    if words and re.fullmatch(r"[a-z]{2,3}(-[a-z]{2,4})?", words[0]):
        return str(words[0])
    return next((_CODES[word] for word in words if word in _CODES), None)

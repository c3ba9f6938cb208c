"""Tells "UKIP member" from "anti-UKIP" in a bio. The lists cover only the commonest forms, in a few languages."""

import regex

from cypher.query.words import Phrase
from cypher.text import fold

# Patterns for folded text.
_BEFORE = (
    r"anti|against|oppos\w+|stop\w*|hate[sd]?|hating|haters?|loathe?\w*|detest\w*|despis\w+|dislikes?|fight|fighting"
    r"|expos\w+|resist\w*|block\w*|defeat\w*|fuck\w*|screw|no|non|not|never|nor|ex|former|formerly|recovering"
    r"|contra|contre|contro|gegen|tegen|kein\w*|nie|nunca|jamais|fuera|fora|против|проти|анти|ضد|🚫|❌|⛔"
)
_FILLER = r"a|an|the|of|to|all|any|more|you|everything|longer|el|la|le|les|o|die|der|den"
_AFTER = r"haters?|hating|bash\w+|bait\w+|scum|lies|sucks?|critics?|sceptics?|skeptics?|opponents?|free|cult|raus"
_GAP = r"[\s\-\u2010-\u2014:#@\"'\u201c\u2018]*"  # no comma or full stop, since those begin another item of a bio
_NEGATION_BEFORE = regex.compile(rf"(?<!\w)(?:{_BEFORE})(?:{_GAP}\b(?:{_FILLER})\b)*{_GAP}$")
_NEGATION_AFTER = regex.compile(rf"[ \-]*(?:{_AFTER})\b(?! (?:speech|thinker|market|trade))")
_REACH = 40  # characters before the phrase


def stance_in(phrase: Phrase, bio: str) -> int:
    """1 if the bio has the phrase, -1 if it has the phrase beside a word of opposition, and otherwise 0."""
    folded = fold(bio)
    spans = phrase.spans(folded)
    for start, end in spans:
        if _NEGATION_BEFORE.search(folded, max(start - _REACH, 0), start) or _NEGATION_AFTER.match(folded, end):
            return -1
    return int(bool(spans))

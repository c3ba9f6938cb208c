"""Fills the templates. Every value is escaped, so posts and the user's notes stay text."""

import re
from functools import cache
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup, escape

from analytics.coordination.record import against_chance
from analytics.explore.palette import GREY
from analytics.finding import GROUPS_SHOWN, Weight
from analytics.report import pseudonyms
from analytics.report.front_page import FrontPage
from analytics.text.excerpts import excerpt
from cypher.wording import counted, listed, share

# The handles that a reply starts with, links, and Markdown's marks.
_NOT_WORDS = re.compile(r"^(?:\.?@\w+\s+)+|\[(?=[^\]]*\]\(http)|(?:\]\()?https?://\S+|\*\*+|__+")
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


@cache
def environment(pseudonymise: bool = False) -> jinja2.Environment:
    """The templates of this package and of the findings, by their paths within `analytics`."""
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parents[1]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=as_text,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["count"] = templates.globals["worded_count"] = pseudonyms.about if pseudonymise else "{:,}".format
    templates.filters["percent"] = lambda fraction: "–" if fraction is None else share(fraction, 1)
    templates.filters.update(excerpt=excerpt, listed=listed, words=_words)
    templates.globals.update(pseudonymised=pseudonymise, crowd=pseudonyms.MIN_GROUP, pooled=pseudonyms.POOLED)
    templates.globals.update(counted=counted, share=share, against_chance=against_chance, groups_shown=GROUPS_SHOWN)
    templates.globals.update(Weight=Weight, grey=GREY)
    templates.globals["rendered"] = lambda name, values: Markup(templates.get_template(name).render(values))
    return templates


def preview(front: FrontPage) -> str:
    """The first page alone, as a document without links."""
    return environment().get_template("report/briefing.html").render(front=front, has_evidence=False)


def _words(post: str) -> str:
    """A post for a quote of one line, which has room only for what it says."""
    return _NOT_WORDS.sub("", post).replace("&amp;", "&")


def as_text(value: Any) -> Any:
    is_plain_text = isinstance(value, str) and not isinstance(value, Markup)
    return escape(_NOT_IN_XML.sub("\ufffd", value)) if is_plain_text else value

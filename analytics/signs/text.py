"""Signs in what an account writes. `posts` are its own, in order of account and time, with their `words`."""

from itertools import product

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from analytics.signs.checks import MIN_POSTS, SignCheck, counts, sign_check
from cypher.period import at_most

MIN_CHARACTERS = 15  # shorter texts, such as "thank you" and "good morning", are too common to compare
# The share of texts that must begin or end alike, by the length of that part. Lengths are in characters, since some
# scripts have no spaces. A short part needs a higher share, since it may be the collection's search term.
MIN_SHARE_BY_LENGTH = {20: 1 / 3, 12: 0.8}
MAX_WITH_ENDING = 140  # characters


def words(texts: pa.ChunkedArray) -> pa.ChunkedArray:
    """Without links, handles, hashtags and case, and with N for each number: copies often differ in just those."""
    texts = pc.replace_substring_regex(texts, r"\s*(?:https?://\S+|[@#][\pL\pM\pN_]+)", "")
    return pc.utf8_trim_whitespace(pc.replace_substring_regex(pc.utf8_lower(texts), "[0-9]+", "N"))


def in_own_words(posts: pd.DataFrame) -> pd.DataFrame:
    """The posts that have enough words of their own to compare."""
    return posts[posts["words"].str.len() >= MIN_CHARACTERS]


def repeats(posts: pd.DataFrame, precision: pd.Series) -> SignCheck:
    """`precision` is that of each dated post's time."""
    text = posts.groupby(["account", "words"], sort=False).ngroup()
    copies = text.groupby(text).transform("size")
    found = counts(posts, repeated=copies >= 3).query(f"total >= {MIN_POSTS}")
    shown = found.query(f"repeated >= {MIN_POSTS} and repeated >= 0.3 * total")
    commonest = posts[text.isin(text[copies.groupby(posts["account"]).idxmax()[shown.index]])]
    times = commonest.groupby("account")["time"].agg(["size", "min", "max", "count"]).join(shown)
    coarsest = precision.reindex(commonest.index).groupby(commonest["account"]).max()
    facts = {}
    for account, size, first, last, dated, total, repeated in times.itertuples():
        within = f" within {at_most(last - first, int(coarsest[account]))}" if dated == size else ""
        facts[account] = f"Posted one text {size:,} times{within} (ignoring links, handles, tags and numbers)."
        if repeated > size:
            facts[account] += f" {repeated:,} of its {total:,} own posts have a text that it used three times or more."
    return sign_check("repeats", found.index, facts, commonest)


def template(posts: pd.DataFrame) -> SignCheck:
    """Only texts that differ count, so that one habit does not make two signs.

    The ending of a long text, or of one of several lines, does not count. That is a footer, such as "Subscribe".
    """
    judged = counts(posts).query("total >= 10").index
    posts = posts.drop_duplicates(["account", "words"])
    total, facts, examples = counts(posts)["total"], dict[int, str](), []
    may_have_footer = (posts["words"].str.len() > MAX_WITH_ENDING) | posts["words"].str.contains("\n", regex=False)
    for (length, share), opening in product(MIN_SHARE_BY_LENGTH.items(), (True, False)):
        edge = (
            posts["words"].str.slice(0, length) if opening else posts["words"].str.slice(-length).mask(may_have_footer)
        )
        phrase = "begin with “{}…”" if opening else "end with “…{}”"
        alike = posts.groupby([posts["account"], edge], sort=False)["id"].transform("size")
        shown = alike[(alike >= 10) & (alike >= share * posts["account"].map(total)) & ~posts["account"].isin(facts)]
        best = shown.groupby(posts["account"]).idxmax()
        for account, row in best.items():
            common = phrase.format(edge[row].strip())
            facts[account] = f"{int(alike[row]):,} of its {total[account]:,} different texts {common}."
        examples.append(posts[edge == posts["account"].map(dict(zip(best.index, edge[best], strict=True)))])
    return sign_check("template", judged, facts, pd.concat(examples))

"""Feeds: accounts that post through a service which copies entries from an RSS feed, a blog or another site."""

import pandas as pd

# The names that such services give as a post's client. Tools for queueing posts that people wrote, such as Buffer,
# Hootsuite and TweetDeck, are not among them.
SERVICES = (
    r"twitterfeed|dlvr\.it|dlvrit|IFTTT|Zapier|FeedBurner|FeedBlitz|FeedPress|Hookfeed|Paper\.li|Microsoft Power"
    r"|WordPress|Jetpack|NextScripts|Revive (?:Old|Social)|Tweet Old Post|WP to Twitter|JoomlaTweet|AutoTweet|Twibble"
    r"|NetworkedBlogs|Botize|syndwire|Feed Publisher|RSS(?! Reader)\w*|\w*2tw(?:itter|eet)"
)
MIN_SHARE = 0.5


def feeds_among(uses: pd.DataFrame) -> pd.DataFrame:
    """By feed: the `posts` that came through such services, its `total`, and the `client` that sent most.

    `uses` has the number of `posts` for each `account` and `client`.
    """
    fed = uses[uses["client"].astype(str).str.contains(rf"\b(?:{SERVICES})\b", case=False)]
    found = fed.sort_values(["posts", "client"]).groupby("account").agg({"posts": "sum", "client": "last"})
    found["total"] = uses.groupby("account")["posts"].sum().reindex(found.index)
    return found[found["posts"] >= MIN_SHARE * found["total"]]

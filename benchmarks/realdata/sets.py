"""The real data sets, and how each is loaded. Their paths are relative to the data folder."""

import gzip
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import pandas as pd

# A path, or a function that reads a table from the data folder, for a file that Flocklens has no reader for.
Source = str | Callable[[Path], pd.DataFrame]


@dataclass(frozen=True)
class RealSet:
    sources: Sequence[Source]
    labels: Mapping[str, Source] = field(default_factory=dict)  # by task
    edges: Mapping[str, str] = field(default_factory=dict)  # lists of edges, by relation
    large: bool = False  # gets its own Neo4j, whose bulk import saves more time than its start costs
    is_tensors: bool = False  # a folder of the set's name, which models read without a project


def _challenge(data: Path, number: int) -> dict:
    return json.loads(gzip.decompress((data / f"bot-or-not/set-{number}.json.gz").read_bytes()))


def _challenge_posts(data: Path, number: int) -> pd.DataFrame:
    return pd.DataFrame(_challenge(data, number)["posts"])


def _challenge_labels(data: Path, number: int) -> pd.DataFrame:
    bots = set((data / f"bot-or-not/bots-{number}.txt").read_text(encoding="utf-8").split())
    ids = [user["id"] for user in _challenge(data, number)["users"]]
    return pd.DataFrame({"user_id": ids, "label": ["bot" if id in bots else "human" for id in ids]})


def _bot_or_not(number: int) -> RealSet:
    return RealSet([partial(_challenge_posts, number=number)], {"bot": partial(_challenge_labels, number=number)})


def _claims_among_others(data: Path, ratio: int = 5) -> pd.DataFrame:
    """The claims, and `ratio` times as many of congress's own posts. Those get the claims' times."""
    claims = pd.read_csv(data / "claims/posts.csv", dtype=str)
    days = sorted((data / "congress/tweets").glob("*.json.gz"))
    others = pd.concat(pd.DataFrame(json.loads(gzip.decompress(day.read_bytes()))) for day in days)
    others = others[~others["text"].str.startswith("RT @")].sample(ratio * len(claims), random_state=0)
    times = claims["created_at"].sample(len(others), replace=True, random_state=0).to_numpy()
    return pd.concat([claims, others.assign(created_at=times)[claims.columns]], ignore_index=True)


def _stance(topic: str, retweets: str, *files: str) -> RealSet:
    folder = f"stance/{topic}"
    sources, labels = [f"{folder}/{name}" for name in files], {"stance": f"{folder}/labels.csv"}
    return RealSet(sources, labels, {"retweet": f"{folder}/{retweets}"}, large=True)


SETS = {
    "congress": RealSet(["congress/tweets"], {"party": "congress/party.csv"}, large=True),
    "ira": RealSet(["operations/ira-2016-10.csv.gz"], large=True),
    "rna": RealSet(["operations/rna-2019.csv.gz"]),
    "german-election": RealSet(["operations/german-election-2021.csv.gz"], large=True),
    "russia": RealSet(["operations/russia-2021.csv.gz"], large=True),
    "ordinary-news": RealSet(["ordinary/news-retweets.csv.gz"], large=True),
    "ordinary-reddit": RealSet(["ordinary/reddit-times-2016.csv.gz"], large=True),
    "ordinary-uk": RealSet(["ordinary/uk-election-2015.jsonl.xz"], large=True),
    "x-2024": RealSet(["x-2024"], large=True),
    "telegram-news": RealSet(["telegram-news.zip"]),
    "claims": RealSet(["claims/posts.csv"]),
    "claims-mixed": RealSet([_claims_among_others]),
    "wild-bots-reddit": RealSet(["wild-bots/reddit-times.csv.gz"], {"bot": "wild-bots/reddit-labels.csv"}, large=True),
    "wild-bots-twitter": RealSet(["wild-bots/twitter-2018.csv.gz"], {"bot": "wild-bots/twitter-2018-labels.csv"}),
    "bot-or-not-30": _bot_or_not(30),
    "bot-or-not-31": _bot_or_not(31),
    # The Bot Repository's folders hold their own labels.
    "botometer": RealSet(["bot-repository/botometer-feedback-2019"]),
    "other-bots": RealSet([f"bot-repository/{name}-2019" for name in ("botwiki", "vendor-purchased", "verified")]),
    "vaccines": _stance("vaccines", "retweets.csv", "posts.csv", "users.csv"),
    "catalonia": _stance("catalonia", "retweets.tsv", "posts.csv"),
    "mgtab-friends": RealSet(
        ["mgtab-friends/follows.csv"], {task: f"mgtab-friends/{task}.csv" for task in ("bot", "stance")}, large=True
    ),
    "cresci-15": RealSet(["cresci-15"], is_tensors=True),
}

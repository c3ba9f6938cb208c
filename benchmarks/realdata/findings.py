"""Scores of loading, and of the findings that need no labels: rings, signs, sides, clusters, stories and topics."""

import json
import tempfile
import zipfile
from collections import Counter
from collections.abc import Iterator
from itertools import combinations, product
from pathlib import Path

import numpy as np
import pandas as pd
from toolkit import collected_posts, run_toolkit

from analytics.coordination.record import Rings
from analytics.similar.method import Searcher
from analytics.stories.members import members_file
from cypher.graph import accounts
from realdata.scores import Baseline, Score
from realdata.workspace import Workspace

# The protocol of the data folder's README, for `claims`.
MIN_EVENT_POSTS, MAX_GROUPS = 10, 60
IRA_TEAMS = ("LeftTroll", "RightTroll", "HashtagGamer", "NewsFeed")  # those that write in English
SIMILAR_EXAMPLES, SIMILAR_DRAWS = 5, 10


def _labels(workspace: Workspace, name: str, task: str) -> pd.Series:
    """The class of each labelled account, by id."""
    query = "MATCH (u:User) WHERE u[$label] IS NOT NULL RETURN u.id AS id, u[$label] AS label"
    return workspace.project(name).query(query, label=f"label_{task}").set_index("id")["label"]


def _members(found: Rings) -> set[str]:
    return {member for ring in found.rings for member in ring.members}


def _active(posts: pd.DataFrame, min_posts: int) -> pd.Index:
    counts = posts["account"].value_counts()
    return counts.index[counts >= min_posts]


def _accounts_with(min_posts: int) -> str:
    return f"Accounts with {min_posts}+ posts" if min_posts > 1 else "Accounts"


def rings(
    workspace: Workspace, name: str, min_posts: int, toolkit: float | None = None, halves: bool = True
) -> Iterator[Score]:
    """The share of accounts in a ring: in the whole set, and in each half of its time taken alone."""
    project = workspace.project(name)
    with project.graph() as graph:
        posts = collected_posts(graph)
    found = project.rings()
    yield Score.share(
        f"{_accounts_with(min_posts)} in a ring",
        _members(found),
        _active(posts, min_posts),
        baseline=None if toolkit is None else Baseline("QUT's toolkit", toolkit, quoted=True),
        details={"rings": [ring.members for ring in found.rings]},
    )
    if halves:
        middle = pd.Timestamp((posts["time"].min() + posts["time"].max()) // 2, unit="ms", tz="UTC").floor("s")
        early = pd.to_datetime(posts["time"], unit="ms", utc=True) < middle
        for half, period, some in (("first", "until", posts[early]), ("second", "since", posts[~early])):
            members = _members(project.rings(**{period: middle}))
            yield Score.share(f"The same, in the {half} half", members, _active(some, min_posts))


def toolkit_flags(workspace: Workspace, name: str, min_posts: int) -> Iterator[Score]:
    """Measures the baseline that `rings` quotes. It needs the `benchmark` extra."""
    with workspace.project(name).graph() as graph:
        posts = collected_posts(graph)
    with tempfile.TemporaryDirectory() as folder:
        _, flagged = run_toolkit(posts, Path(folder))
    yield Score.share(f"{_accounts_with(min_posts)} that QUT's toolkit flags", flagged, _active(posts, min_posts))


def signs(workspace: Workspace, name: str, labelled: bool = False) -> Iterator[Score]:
    """The share of accounts with a sign of automation: bots and people apart, if the set is `labelled`."""
    found = workspace.project(name).signs()
    marked = [account.id for account in found.accounts]
    details = {"signs": {total.sign: total.accounts for total in found.totals}, "with_enough_posts": found.active}
    overall = found.marked / found.collected
    if not labelled:
        yield Score("Accounts with a sign", overall, note=f"{found.marked:,} of {found.collected:,}", details=details)
        return
    labels, chance = _labels(workspace, name, "bot"), Baseline("marking as many at random", overall)
    for label, group in (("bot", "Bots"), ("human", "People")):
        yield Score.share(
            f"{group} with a sign", marked, labels.index[labels == label], baseline=chance, details=details
        )


def sides(workspace: Workspace, name: str, task: str, seeds_name: str, seeds: dict[str, list[str]]) -> Iterator[Score]:
    """How many labelled accounts are placed, and how many rightly. The sides have their own task, and see no label."""
    project, labels = workspace.project(name), _labels(workspace, name, task)
    project.sides(f"{task}_sides", seeds)
    placed = project.predictions(f"{task}_sides").set_index("id")["prediction"].reindex(labels.index)
    largest = Baseline("the largest class", labels.value_counts(normalize=True).max())
    yield Score.share(f"Sides from {seeds_name}: accounts placed", placed.dropna().index, labels.index)
    yield Score.share(
        "Of those, placed rightly", labels.index[placed == labels], placed.dropna().index, baseline=largest
    )


def sides_agreement(workspace: Workspace, name: str, seedings: dict[str, dict[str, list[str]]]) -> Iterator[Score]:
    """Without labels: how often two sets of seeds give the same side to the accounts that both place."""
    project, placed = workspace.project(name), {}
    for number, (title, seeds) in enumerate(seedings.items()):
        total = sum(project.sides(f"sides_{number}", seeds).sizes.values())
        placed[title] = found = project.predictions(f"sides_{number}").set_index("id")["prediction"]
        yield Score(f"Sides from {title}: accounts placed", len(found) / total, note=f"{len(found):,} of {total:,}")
    for one, other in combinations(placed, 2):
        first, second = placed[one].align(placed[other], join="inner")
        yield Score.share(f"The same side from {one} and from {other}", first.index[first == second], first.index)


def similar(workspace: Workspace, name: str, baseline: Baseline) -> Iterator[Score]:
    """From five accounts of an IRA team, the share of its other accounts in a top of their number."""
    project, random = workspace.project(name), np.random.default_rng(0)
    teams = pd.read_csv(workspace.data / "operations/ira-teams.csv", index_col=0)["account_category"]
    teams = teams.rename(str.lower)
    handles = project.query("MATCH (u:User) WHERE u.screen_name IS NOT NULL RETURN u.id AS id, u.screen_name AS name")
    team_of = handles.set_index("id")["name"].str.lower().map(teams).sort_index()
    shares: dict[str, list[float]] = {team: [] for team in IRA_TEAMS}
    with project.graph() as graph:
        searcher, collected = Searcher(graph), accounts.collected(graph)
        for team, _ in product(IRA_TEAMS, range(SIMILAR_DRAWS)):
            members = team_of.index[team_of == team].intersection(collected)
            examples = random.choice(members, SIMILAR_EXAMPLES, replace=False)
            top = searcher.find(graph, examples, limit=len(members) - SIMILAR_EXAMPLES).accounts
            shares[team].append(float(np.mean([each.id in members for each in top])))
    means = pd.DataFrame(shares).mean()
    measure = "Similar accounts: the rest of a team on top, from five"
    yield Score(measure, means.mean(), baseline=baseline, details=means.to_dict())


def clusters(workspace: Workspace, name: str, task: str, baseline: Baseline) -> Iterator[Score]:
    """Purity is the share of the clustered, labelled accounts whose class is the commonest in their cluster."""
    project, labels = workspace.project(name), _labels(workspace, name, task)
    real_clusters = {each.cluster for each in project.clusters().clusters if not each.gathers}
    cluster = project.query("MATCH (u:User) RETURN u.id AS id, u.cluster AS cluster").set_index("id")["cluster"]
    table = pd.crosstab(cluster[cluster.isin(real_clusters)], labels)
    clustered = table.to_numpy().sum()
    note = f"{len(table)} clusters hold {clustered:,} of {len(labels):,}"
    yield Score(f"Clusters: purity by {task}", table.max(axis=1).sum() / clustered, baseline=baseline, note=note)


def mean_best_f1(events: pd.Series, members: pd.DataFrame) -> float:
    """For each event, the best F1 of any group; then their mean. `events` is by post; `members` has rank and post."""
    sizes = events.value_counts()
    sizes = sizes[sizes >= MIN_EVENT_POSTS]
    shared = pd.crosstab(members["rank"], members["post"].map(events)).reindex(columns=sizes.index, fill_value=0)
    group_sizes = members["rank"].value_counts()[shared.index]
    f1 = 2 * shared.to_numpy() / (group_sizes.to_numpy()[:, None] + sizes.to_numpy())
    return float(f1.max(axis=0, initial=0).mean())


def stories(workspace: Workspace, name: str, baseline: Baseline) -> Iterator[Score]:
    project = workspace.project(name)
    project.stories(limit=1)
    with project.graph() as graph:
        members = pd.read_parquet(members_file(graph.project))
    yield Score("Stories: mean F1 of each event's best story", _claims_score(workspace, members), baseline=baseline)


def topics(workspace: Workspace, name: str, baseline: Baseline | None = None, text: str = "none") -> Iterator[Score]:
    project = workspace.project(name)
    ranks = {topic.id: topic.rank for topic in project.topics(text=text).topics}
    members = project.topic_posts().assign(rank=lambda posts: posts["topic"].map(ranks))
    measure = f"Topics{'' if text == 'none' else ' with an encoder'}: mean F1 of each event's best topic"
    yield Score(measure, _claims_score(workspace, members), baseline=baseline)


def _claims_score(workspace: Workspace, members: pd.DataFrame) -> float:
    events = pd.read_csv(workspace.data / "claims/truth.csv", dtype=str).set_index("id")["claim"]
    return mean_best_f1(events, members[members["rank"] <= MAX_GROUPS])


def telegram_texts(workspace: Workspace, name: str) -> Iterator[Score]:
    """Each channel numbers its own messages, so a loader that trusts those numbers merges different posts."""
    with zipfile.ZipFile(workspace.data / f"{name}.zip") as archive:
        messages = [message for file in archive.namelist() for message in json.loads(archive.read(file))]
    wanted = Counter((message["text"] or "").strip() for message in messages)
    texts = workspace.project(name).query("MATCH (t:Tweet {collected: true}) RETURN t.text AS text")["text"]
    kept = (wanted & Counter(texts.fillna("").str.strip())).total()
    note = f"{kept:,} of {len(messages):,}"
    yield Score("Posts loaded with their own text", kept / len(messages), note=note)


def whole_ids(workspace: Workspace, name: str) -> Iterator[Score]:
    """The files' `id` column is rounded, and only each post's link has the whole id."""
    files = sorted((workspace.data / name).glob("*.csv.gz"))
    rows = pd.concat(pd.read_csv(file, usecols=["type", "url"], dtype=str) for file in files)
    wanted = rows["url"][rows["type"] == "tweet-"].str.extract(r"/status/(\d+)")[0].dropna()
    loaded = workspace.project(name).query("MATCH (t:Tweet {collected: true}) RETURN t.id AS id")["id"]
    yield Score.share("Posts loaded with their whole id", loaded, wanted)

"""Clusters as text for a terminal."""

from textwrap import shorten

from cypher.commands import show
from cypher.results.groups import Cluster, Clusters

SHOWN = 10
ITEMS_SHOWN = 5


def show_clusters(found: Clusters) -> None:
    show(f"{found.headline}\n{found.rest}\n{found.limit}")
    if found.strength and found.strength.evidence:
        show(found.strength.evidence)
    if period := found.settings.period:
        show(f"Only tweets from {period} count.")
    for cluster in found.clusters[:SHOWN]:
        show(f"\n{cluster.title} ({cluster.size:,} accounts)")
        for heading, text in _lines(cluster):
            if text:
                show(f"  {heading:<12} {text}")
    if len(found.clusters) > SHOWN:
        show("\n--json has them all.")
    show('\n`analytics name-cluster NUMBER "NAME"` gives one a name.')


def _lines(cluster: Cluster) -> list[tuple[str, str]]:
    lists = {
        "Members": list(map(str, cluster.central)),
        "They retweet": [f"{each} ({each.members:,})" for each in cluster.retweeted],
        "They answer": [f"{each} ({each.members:,})" for each in cluster.answered],
        "Phrases": cluster.phrases,
        "Terms": cluster.terms,
        "In bios": cluster.bio_words,
        "Hashtags": cluster.hashtags,
        "Domains": cluster.domains,
    }
    return [
        *((heading, ", ".join(items[:ITEMS_SHOWN])) for heading, items in lists.items()),
        *(("Typical", shorten(post.text or "", 100)) for post in cluster.typical_posts),
        *(
            ("Labels", f"for {task}: " + ", ".join(f"{count:,} {name}" for name, count in counts.items()))
            for task, counts in cluster.labels.items()
        ),
    ]

"""The commands `analytics clusters` and `analytics name-cluster`."""

from typing import Annotated

import typer

from analytics.clusters.record import Cluster, Clusters
from analytics.options import (
    AccountsOption,
    ListCommand,
    RelationsOption,
    SeedOption,
    WithoutFeedsOption,
    analysing,
    listed,
    show_finding,
)
from analytics.text.excerpts import excerpt
from cypher.commands import JsonOption, ProjectOption, SinceOption, UntilOption, show, show_json
from cypher.period import Period
from cypher.project import Project

CLUSTERS_SHOWN = 10
ITEMS_SHOWN = 5


app = typer.Typer()


@app.command(cls=ListCommand)
def clusters(
    relations: RelationsOption = None,
    resolution: Annotated[float, typer.Option(help="A higher resolution gives smaller clusters.")] = 1.0,
    seed: SeedOption = 0,
    ties_only: Annotated[
        bool, typer.Option("--ties-only", help="Don't place accounts without ties by what they post.")
    ] = False,
    since: SinceOption = None,
    until: UntilOption = None,
    accounts: AccountsOption = None,
    without_feeds: WithoutFeedsOption = False,
    as_json: JsonOption = False,
    project: ProjectOption = None,
) -> None:
    """Find communities of accounts, and describe each."""
    from analytics.clusters.method import make_clusters
    from analytics.scope import choose

    options = listed(relations), resolution, seed, Period.of(since, until)
    with analysing(project) as graph:
        scope = choose(graph, accounts, without_feeds, Clusters.KIND)
        show_finding(make_clusters(graph, *options, scope, not ties_only), as_json, show_clusters)


@app.command()
def name_cluster(
    cluster: Annotated[int, typer.Argument(help="The cluster's number.")],
    name: Annotated[str, typer.Argument(help='The new name. "" removes the name.')],
    family: Annotated[bool, typer.Option("--family", help="Name the family that the cluster belongs to.")] = False,
    as_json: JsonOption = False,
    project: ProjectOption = None,
) -> None:
    """Give a cluster a name, which stays with it when clusters are found again."""
    from analytics.clusters import names as cluster_names

    kept = cluster_names.give(Project(project), cluster, name, family)
    if as_json:
        return show_json({"cluster": cluster, "name": kept})
    subject = f"The family of cluster {cluster}" if family else f"Cluster {cluster}"
    return show(f'{subject} is now "{kept}".' if kept else f"{subject} has no name now.")


def show_clusters(found: Clusters) -> None:
    show(f"{found.headline}\n{found.rest}\n{found.limit}")
    if found.strength and found.strength.evidence:
        show(found.strength.evidence)
    if period := found.settings.period:
        show(f"Only tweets from {period} count.")
    for family in found.families[:CLUSTERS_SHOWN]:
        show(f"\n{family.sentence}")
    for cluster in found.clusters[:CLUSTERS_SHOWN]:
        show(f"\n{cluster.title} ({cluster.size:,} accounts)" + (f"\n  {cluster.nature}" if cluster.nature else ""))
        for heading, text in _lines(cluster):
            if text:
                show(f"  {heading:<12} {text}")
    if len(found.clusters) > CLUSTERS_SHOWN:
        show("\n--json lists all the clusters.")
    show('\n`analytics name-cluster NUMBER "NAME"` gives a cluster a name, and with --family its family.')


def _lines(cluster: Cluster) -> list[tuple[str, str]]:
    lists = {
        "Most tied": list(map(str, cluster.central)),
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
        *(("Typical", excerpt(post.text or "")) for post in cluster.typical_posts),
        *(
            ("Labels", f"for {task}: " + ", ".join(f"{count:,} {name}" for name, count in counts.items()))
            for task, counts in cluster.labels.items()
        ),
    ]

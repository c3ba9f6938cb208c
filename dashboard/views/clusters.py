"""The map of accounts, and each cluster's profile."""

from typing import Any

import pandas as pd
import streamlit as st
from markupsafe import Markup

from analytics.clusters import names as cluster_names
from analytics.clusters.record import Cluster, Clusters, ClusterSettings, Family
from analytics.coordination.record import Rings
from analytics.explore import atlas, palette
from analytics.explore.palette import GREY
from analytics.groups.record import Target
from analytics.training.record import Predictions
from cypher.graph import Row
from cypher.relations import of as relations_of
from cypher.schema import UNDECIDED
from cypher.wording import counted, share
from dashboard import address, charts, downloads, drivers, markup, messages, parts, running
from dashboard.context import Context
from dashboard.views import stories

ICON = "bubble_chart"
INTRODUCTION = "There are no clusters yet. A cluster is a group of accounts that interact and share the same things."
NUMBERED = 12  # clusters on the map
LISTED = 10
NO_VALUE_COLOUR = "#d5dbdf"
COLUMNS = ("cluster", "name", "size", "phrases", "terms", "hashtags", "domains")


def show(context: Context) -> None:
    counts, known = context.graph.relationship_counts(), relations_of(context.graph.project)
    heading, record = parts.heading("Clusters"), parts.finding(context, Clusters, INTRODUCTION)
    with heading.popover("Find clusters again" if record else "Choose relations", width="content"):
        _form(context, record, [relation.name for relation in known if relation.has_data(counts)])
    if not record:
        return
    record = cluster_names.added(context.graph.project, record)
    if record.strength:
        markup.notice(f"{record.headline} {record.limit}", "info" if record.strength.verdict == "clear" else "warning")
    number = address.number("cluster")
    chosen = next((each for each in record.clusters if each.cluster == number), None)
    if address.get("cluster") and not chosen:
        markup.notice("There is no such cluster. It may have been split or merged by an update.", "warning")
    left, right = st.columns([3, 2], gap="medium")
    with right, st.container(key="profile" if chosen else None):
        _profile(context, chosen, record.family_of(chosen.cluster)) if chosen else _list(context, record)
    with left:
        drawable = [relation.name for relation in known if counts[relation.stored_as] and relation.name != "follower"]
        _map(context, record, chosen, drawable)
        if chosen:
            _posts(chosen)
    if chosen and not chosen.gathers:
        drivers.of_group(context, "cluster", chosen.cluster)
        stories.pushed_by(context, "cluster", chosen.cluster)
    elif not chosen:
        _families(context, record)
        drivers.overall(context)


def _map_view() -> dict[str, str | None]:
    """The map's settings, which links to other clusters keep."""
    return {name: address.get(name) or None for name in ("colour", "ties")}


def _form(context: Context, record: Clusters | None, possible: list[str]) -> None:
    settings = record.settings if record else ClusterSettings(relations=possible, resolution=1, seed=0)
    used = [name for name in possible if name in settings.relations]
    relations = st.pills("Relations that tie accounts", possible, selection_mode="multi", default=used)
    resolution = st.number_input(
        "Resolution", value=float(settings.resolution), step=0.25, help="A higher resolution gives smaller clusters."
    )
    words = st.checkbox("Place accounts without ties by what they post", settings.words)
    if relations:
        job = running.finding(
            Clusters,
            record,
            relations=",".join(relations),
            resolution=resolution,
            seed=settings.seed,
            ties_only=not words,
        )
        running.button(context.graph.project, "Find with these", job, primary=True)


def _list(context: Context, record: Clusters) -> None:
    clusters, settings = record.clusters, record.settings
    view = _map_view()
    with st.card("Clusters, largest first", height="content"):
        with parts.paged(
            len(clusters), LISTED, "clusters", lambda: downloads.of_records(map(vars, clusters), COLUMNS)
        ) as skip:
            rows = [
                {"Cluster": context.cluster(each.cluster, False, **view)}  # the name is in a column that can wrap
                | {"Accounts": each.size, "About": _in_short(each)}
                for each in clusters[skip : skip + LISTED]
            ]
            markup.show(markup.table(rows))
        markup.remark(
            record.rest,
            record.strength.evidence if record.strength else None,
            f"Found from {', '.join(settings.relations)}, over {settings.period}.",
        )


def _families(context: Context, record: Clusters) -> None:
    if not record.families:
        return
    caption = "Their accounts retweet or follow each other, or the same accounts. Name a family on a cluster's page"
    with st.card("Clusters that belong together", caption=caption, height="content"):
        rows = [
            {
                "Family": markup.strong(each.title),
                "Accounts": each.size,
                "Clusters": markup.joined(map(context.cluster, each.clusters)),
                "Outward ties that stay in it": share(each.inside, 1),
            }
            for each in record.families
        ]
        markup.show(markup.table(rows))


def _in_short(cluster: Cluster) -> Markup:
    if cluster.gathers:
        return markup.strong(cluster.name) if cluster.name else markup.quiet(f"{cluster.gathers:,} small groups")
    marks = [*cluster.phrases[:2], *(f"#{tag}" for tag in cluster.hashtags[:1]), *cluster.terms][:3]
    answers = [f"answers {each}" for each in cluster.answered[:1] if 4 * each.members >= cluster.size]
    if cluster.star:
        answers = [f"audience of {cluster.star}"]
    elif cluster.by_words == cluster.size:
        answers = ["grouped by words"]
    return markup.joined([cluster.name and markup.strong(cluster.name), markup.joined([*answers, *marks], ", ")], " · ")


def _profile(context: Context, cluster: Cluster, family: Family | None) -> None:
    number, caption = cluster.cluster, counted(cluster.size, "account")
    with st.card(f"Cluster {number}", caption=caption, height="content") as card:
        with card.header_extras:
            markup.show(markup.link("All clusters", "clusters", **_map_view()))
        _naming(context, number, cluster.name)
        if cluster.nature:
            markup.show(cluster.nature)
        if family:
            others = (context.cluster(each, True, **_map_view()) for each in family.clusters if each != number)
            markup.show(markup.block("part", "It belongs together with"), markup.joined(others))
            _naming(context, number, family.name, family=True)
        context.warn_if_stale(Predictions)
        markup.show(parts.group_mix(context, "cluster", number))
        if cluster.gathers:
            markup.remark(f"This is not one community, but {counted(cluster.gathers, 'group')} too small to describe.")
        else:
            marked = cluster.terms or cluster.phrases or cluster.bio_words or cluster.hashtags or cluster.domains
            people = {
                "Most tied members": markup.accounts(cluster.central),
                "They retweet": _targets(cluster.retweeted),
                "They answer": _targets(cluster.answered),
            }
            markup.show(
                markup.block("part", "What sets it apart"),
                parts.group_facts(cluster) if marked else markup.quiet("No term, hashtag or site."),
                markup.block("part", "Accounts"),
                markup.facts(people),
            )
            if cluster.answered:
                markup.remark(
                    "“Answer” means reply to, quote or mention, whether in praise or in blame. Numbers count members."
                )
        if cluster.activity:
            markup.show(markup.block("part", "Posts a day"))
            parts.posts_a_day(context.graph, cluster.activity, context.cluster_colours.get(number, GREY), 120)


def _naming(context: Context, cluster: int, now: str | None, family: bool = False) -> None:
    label, button = ("Name their family", "Save family") if family else ("Name this cluster", "Save name")
    with st.form(f"{label} {cluster}", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.text_input(label, now or "", max_chars=cluster_names.LONGEST)
        saved = st.form_submit_button(button)
    if saved:
        with messages.errors_shown():
            cluster_names.give(context.graph.project, cluster, name, family)
            st.rerun()


def _targets(targets: list[Target]) -> Markup:
    return markup.tags(
        markup.joined([markup.account(vars(each)), markup.quiet(f"{each.members:,}")]) for each in targets
    )


def _posts(cluster: Cluster) -> None:
    if typical := cluster.typical_posts:
        with st.card(f"Typical posts of cluster {cluster.cluster}"):
            markup.show(markup.posts(vars(post) | {"tweet": post.id} for post in typical))
    if shared := cluster.shared_posts:
        with st.card(f"Most shared in cluster {cluster.cluster}"):
            rows = (markup.post(vars(post) | {"tweet": post.id}, f"shared by {post.shared_by:,}") for post in shared)
            markup.show(*rows)


def _colouring(context: Context, record: Clusters, by: str) -> tuple[str, dict[Any, tuple[str, str]]]:
    """The property to colour by, and a name and a colour for each of its coloured values."""
    if by == "Cluster":
        titles = {each.cluster: each.title for each in record.clusters}
        return "cluster", {number: (titles[number], colour) for number, colour in context.cluster_colours.items()}
    if by == "Family":
        colours = zip(record.families, palette.GROUP_COLOURS, strict=False)
        return "cluster", {number: (each.title, colour) for each, colour in colours for number in each.clusters}
    if by == "Ring" and (found := context.result(Rings)):
        context.warn_if_stale(Rings)
        rings = palette.in_order([each.ring for each in found.rings], palette.GROUP_COLOURS)
        return "ring", {number: (f"Ring {number}", colour) for number, colour in rings.items()}
    task = context.task_name or ""
    named = {name: (name, colour) for name, colour in context.colours[task].items()}
    named.setdefault(UNDECIDED, (UNDECIDED, NO_VALUE_COLOUR))
    return f"{'label' if by == 'Label' else 'pred'}_{task}", named


def _map(context: Context, record: Clusters, chosen: Cluster | None, drawable: list[str]) -> None:
    possible: dict[str, object] = {
        "Cluster": True,
        "Family": record.families,
        "Label": context.task,
        "Prediction": context.result(Predictions),
        "Ring": context.result(Rings),
    }
    with st.container(horizontal=True, vertical_alignment="bottom"):
        ways = [name for name in possible if possible[name]]
        by = st.segmented_control("Colour by", ways, required=True, **address.choice("colour", ways, default="Cluster"))
        relations = st.multiselect("Ties to draw", drawable, placeholder="None", **address.several("ties", drawable))
    if by == "Prediction" and not chosen:
        context.warn_if_stale(Predictions)
    key, named = _colouring(context, record, by)
    found = atlas.points(context.graph, key)
    # ECharts rounds the ends of lines to whole units.
    points = found.points.assign(map_x=found.points["map_x"] * 1e5, map_y=found.points["map_y"] * 1e5)
    missing, others = f"No {by.lower()}", "All others"  # `none` and `others` are common names of classes
    categories = [
        named[value][0] if value in named else missing if value is None else others for value in points["value"]
    ]
    colours = {
        name: colour
        for name, colour in [*named.values(), (others, GREY), (missing, NO_VALUE_COLOUR)]
        if name in categories
    }
    faded = {"itemStyle": {"opacity": 0.15}}
    nodes = [
        {"name": markup.name_of(point), "x": point["map_x"], "y": point["map_y"], "category": category}
        | (faded if chosen and point["cluster"] != chosen.cluster else {})
        for point, category in zip(points.to_dict("records"), categories, strict=True)
    ]
    numbers = _numbers(points, [each.cluster for each in record.communities[:NUMBERED]])
    at = {id: position for position, id in enumerate(points["id"])}
    ties = atlas.ties(context.graph, list(at), relations)

    def select(position: int) -> None:
        if position < len(points):
            address.go("account", id=points["id"][position])
        else:
            address.go("clusters", cluster=list(numbers)[position - len(points)], **_map_view())

    style = {
        "layout": "none",
        "preserveAspect": True,
        "symbolSize": 7 if len(points) < 1500 else 5,
        "nodeScaleRatio": 0.15,
        "lineStyle": {"color": GREY, "opacity": 0.3, "width": 0.6},
        "emphasis": {"label": {"show": False}},
        "edgeSymbol": "none",
    }
    with st.container(border=True, key="map"):
        links = [{"source": at[a], "target": at[b], "tooltip": {"show": False}} for a, b in ties]
        charts.network([*nodes, *numbers.values()], links, colours, "A map of the accounts", style, select)
        markup.legend(colours)
    markup.remark(
        _sample_note(found, by),
        f"Lines are the {len(ties):,} strongest ties among them." if ties else None,
        record.map_key,
        "Accounts without ties are not drawn, even where their words gave them a cluster." if record.by_words else None,
        "Click a number for a cluster's profile, or a point for the account. Scroll to zoom.",
    )


def _numbers(points: pd.DataFrame, clusters: list[int]) -> dict[int, Row]:
    """A numbered marker in the middle of each of these clusters."""
    look = {
        "symbolSize": 22,
        "itemStyle": {"color": "white", "borderColor": "#1c2830", "borderWidth": 1},
    }
    return {
        number: look
        | {"name": f"Cluster {number}", "x": members["map_x"].median(), "y": members["map_y"].median()}
        | {"label": {"show": True, "formatter": f"{number} ", "color": "#1c2830", "fontWeight": "bold"}}
        for number, members in points.groupby("cluster")
        if number in clusters
    }


def _sample_note(found: atlas.Map, by: str) -> str:
    drawn = len(found.points)
    if drawn == found.accounts:
        return f"All {drawn:,} accounts that have ties are drawn."
    if found.favoured:
        return (
            f"{drawn:,} of {found.accounts:,} accounts are drawn: {found.favoured:,} that have a {by.lower()}, "
            "and a random sample of the rest. So colours look more common than they are."
        )
    return f"A random {drawn:,} of {found.accounts:,} accounts are drawn."

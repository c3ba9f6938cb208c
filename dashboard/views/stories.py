"""The topics, and then the stories; one story with its posts; and the stories that an account or a group pushed."""

from dataclasses import replace
from typing import Any

import streamlit as st
from markupsafe import Markup

from analytics.coordination.record import Rings
from analytics.signs.record import Signs
from analytics.stories.members import StoryFilter
from analytics.stories.reading import StoryReader
from analytics.stories.record import NAMED, STORY_KINDS, FirstPost, Stories, Story
from analytics.topics.record import Topics
from dashboard import address, changes, downloads, markup, parts, spread, topics
from dashboard.context import Context

ICON = "trending_up"
INTRODUCTION = "A story is something that spread: a post, a link, a copied text, or a phrase that many used at once."
LISTED = 20
PUSHED = 5
POSTS = 20


def show(context: Context) -> None:
    parts.heading("Stories")
    if topics.show_one(context) or _show_one(context):
        return
    filters = _form(context) if context.result(Stories) or context.result(Topics) else StoryFilter()
    if not filters.kind:
        with st.card("Topics", caption=topics.CAPTION):
            topics.show_list(context, filters)
    if filters == StoryFilter():
        changes.show(context)
    with st.card("Stories", caption="What spread as a copy: posts, links, texts, hashtags and phrases"):
        _list(context, filters)


def _show_one(context: Context) -> bool:
    """Show the story that the address names, and return whether there is one."""
    record, id = context.result(Stories), address.get("story")
    if not id or not record or record.unfinished:
        return False
    if not any(story.id == id for story in record.stories):
        markup.notice("There is no such story. An update may have merged it with another.", "warning")
        return False
    parts.finding(context, Stories, INTRODUCTION)
    reader = StoryReader(context.graph, record)
    _story(context, reader, reader.story(id))
    return True


def _list(context: Context, filters: StoryFilter) -> None:
    record = parts.finding(context, Stories, INTRODUCTION)
    if not record or record.unfinished:
        return
    if not record.stories:
        markup.notice(record.headline)
        return
    found = StoryReader(context.graph, record).chosen(filters)
    with parts.paged(len(found), LISTED, "stories", lambda: _download(found)) as skip:
        markup.show(_table(found[skip : skip + LISTED], "Matching")) if found else markup.notice("No story matches.")
    markup.remark(record.limit, "A * marks a story whose start is in doubt. Open it to see why.")


def pushed_by(context: Context, key: str, value: str | int) -> None:
    """A card of the stories that an `account`, `cluster` or `ring` pushed."""
    if not (record := context.result(Stories)) or record.unfinished:
        return
    if not (found := StoryReader(context.graph, record).chosen(StoryFilter(**dict[str, Any]({key: value})))):
        return
    caption = f"This {key} took part in {len(found):,}, which need not mean that it agreed"
    if len(found) > PUSHED:
        caption += f". The first {PUSHED} are shown"
    with st.card("Stories", caption=caption):
        context.warn_if_stale(Stories)
        markup.show(_table(found[:PUSHED], None if key == "account" else f"In the {key}"))
        if key == "cluster":
            markup.show(markup.link("All stories of this cluster", "stories", cluster=value))


def _form(context: Context) -> StoryFilter:
    words, kind, cluster, side, since, until = st.columns([2.5, 1.5, 1.3, 1.7, 1.5, 1.5])
    any_of: dict[str, Any] = {"index": None, "placeholder": "Any"}
    clusters, classes = context.cluster_numbers, context.task.classes if context.task else []
    filters = StoryFilter(
        words=words.text_input("Words", **address.text("words")),
        kind=kind.selectbox("Kind", STORY_KINDS, **any_of, **address.choice("kind", STORY_KINDS)),
        cluster=cluster.selectbox("Cluster", clusters, **any_of, **address.choice("cluster", clusters)),
        side=side.selectbox("Side", classes, disabled=not classes, **any_of, **address.choice("side", classes)),
        period=parts.period(since, until),
    )
    return replace(filters, task=context.task_name) if filters.side else filters  # a task alone chooses nothing


def _download(stories: list[Story]) -> downloads.Table:
    first = ("post", "account", "screen_name", "time", "caveat", "accounts")
    rows = (
        vars(story) | {f"first_{name}": getattr(story.first, name) for name in first} | {"wrote": story.wrote}
        for story in stories
    )
    return downloads.of_records(
        rows, ["id", "kind", "title", "accounts", "posts", *(f"first_{name}" for name in first), "wrote"]
    )


def _table(stories: list[Story], matching: str | None) -> Markup:
    """`matching` is the heading of the column that counts the accounts which match the filter."""
    most = max(story.accounts for story in stories)
    rows = [
        {
            "Story": markup.link(story.title, "stories", story=story.id)
            + markup.block("quiet", markup.joined([story.kind, *_sites_and_terms(story)], " · ")),
            **({matching: story.matching_accounts} if matching else {}),
            "Accounts": story.accounts,
            "": markup.bar(story.accounts / most),
            "Wrote it": story.wrote,
            "Posts": story.posts,
            "Likes": story.platform_counts.get("likes"),
            "First here (UTC)": _first_cell(story.first),
        }
        for story in stories
    ]
    return markup.table(rows)


def _first_cell(first: FirstPost) -> Markup:
    who = markup.account(vars(first), "account") if first.accounts == 1 else first.who
    return markup.joined([who, markup.block("quiet", spread.unbroken(first.when[:16]) + ("*" if first.caveat else ""))])


def _sites_and_terms(story: Story) -> list[str]:
    sites = dict.fromkeys(link.split("//")[-1].split("/")[0].removeprefix("www.") for link in story.links)
    return [name[:40] for name in (*sites, *story.terms) if name not in story.title.casefold()][:3]


def _story(context: Context, reader: StoryReader, story: Story) -> None:
    assert story.spread
    with st.card(story.kind.capitalize(), caption=f"Ranked {story.rank} by accounts") as card:
        with card.header_extras:
            markup.show(markup.link("All stories", "stories"))
        markup.show(markup.block("lead", markup.strong(story.title)))
        context.warn_if_stale(Rings, Signs)
        left, right = st.columns(2, gap="large")
        facts = {
            "Topic": topics.of_story(context, story),
            "In the collection": f"{story.accounts:,} accounts, {story.posts:,} posts ({story.retweets:,} retweets)",
            "Of the accounts": story.breakdown,
            "On the platform": story.platform_summary,
            "Links": markup.tags(markup.link(link, "posts", link=link) for link in story.links),
            "Terms": markup.tags(story.terms),
            **spread.shares(story.spread),
        }
        with left:
            markup.show(markup.facts(facts))
        with right:
            _first(story.first, "First in the burst" if story.is_burst else "First in the collection")
    left, right = st.columns([3, 2], gap="medium")
    with left.card("The posts", caption="Oldest first"), parts.paged(story.posts, POSTS) as skip:
        markup.show(spread.posts(reader.posts(story, POSTS, skip)))
    with right:
        spread.timeline(story.spread)
        if story.amplifiers:
            _amplifiers(story)
        spread.reach(context, story.spread)


def _first(first: FirstPost, heading: str) -> None:
    heading = heading if first.accounts == 1 else f"{heading}: {first.who}"
    markup.show(markup.quiet(heading), spread.posts([first, *first.tied][:NAMED]))
    if first.caveat:
        markup.notice(first.caveat, "warning")
    if first.earlier:
        markup.show(markup.quiet("The oldest of the earlier posts"), spread.posts(first.earlier))


def _amplifiers(story: Story) -> None:
    rows = [
        {
            "Account": markup.account(vars(each)),
            "Posts": each.posts,
            "Accounts reached": each.drew,
            "Followers": each.followers,
        }
        for each in story.amplifiers
    ]
    caption = "Apart from its first author, the accounts whose posts in this story reached most others"
    with st.card("Main amplifiers", caption=caption, height="content"):
        markup.show(markup.table(rows))

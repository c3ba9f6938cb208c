"""The topics at the front of the Stories page, and one topic with its posts and the forms that edit it."""

from collections.abc import Callable

import streamlit as st
from markupsafe import Markup

from analytics.coordination.record import Rings
from analytics.signs.record import Signs
from analytics.stories.members import StoryFilter, topics_of_stories
from analytics.stories.record import Story
from analytics.topics import editing
from analytics.topics.reading import TopicReader
from analytics.topics.record import Topic, Topics
from cypher.results import ledger
from dashboard import address, drivers, markup, messages, parts, running, spread
from dashboard.context import Context

CAPTION = "What was talked about, however it was worded. Ranked by size, and by how much the posts have in common"
INTRODUCTION = "A topic is the posts about one event, claim or subject, however they are worded."
LISTED, POSTS, STORIES = 10, 20, 8


def show_list(context: Context, filters: StoryFilter) -> None:
    record = parts.finding(context, Topics, INTRODUCTION)
    if not record or record.unfinished:
        return
    found = TopicReader(context.graph, record).chosen(filters)
    table, tools = st.container(), st.container(horizontal=True, vertical_alignment="center")
    if len(found) > LISTED and not tools.toggle(f"Show all {len(found):,}", **address.flag("all_topics")):
        found = found[:LISTED]
    with table:
        if found:
            markup.show(_table(found))
        else:
            markup.notice("No topic matches." if record.shown else record.headline)
    with tools.popover("Add a topic of your own"), st.form("new topic", border=False):
        name = st.text_input("Name", max_chars=editing.MAX_TITLE_LENGTH)
        words = st.text_input("Words to search for", placeholder='nhs OR "health service" -sport')
        if st.form_submit_button("Add topic"):
            _edit(context, lambda: editing.define(context.graph, {name: words}))
    if hidden := [topic for topic in record.topics if topic.hidden]:
        with tools.popover(f"Hidden topics ({len(hidden):,})"):
            markup.show(markup.tags(map(_link, hidden)))
    markup.remark(record.limit)


def of_story(context: Context, story: Story) -> Markup | None:
    """A link to the story's topic, if it has one."""
    record = context.result(Topics)
    rank = topics_of_stories(context.graph.project).get(story.rank) if record and not record.unfinished else None
    return next((_link(topic) for topic in record.shown if topic.rank == rank), None) if record else None


def _link(topic: Topic) -> Markup:
    return markup.link(topic.title, "stories", topic=topic.id)


def _table(topics: list[Topic]) -> Markup:
    most = max(topic.accounts for topic in topics) or 1
    rows = [
        {
            "Topic": _link(topic) + markup.block("quiet", markup.joined(topic.other_terms[:4], " · ")),
            "Matching": topic.matching_accounts,
            "Accounts": topic.accounts,
            "": markup.bar(topic.accounts / most),
            "Wrote about it": topic.writers,
            "Posts": topic.posts,
        }
        for topic in topics
    ]
    return markup.table(rows)


def show_one(context: Context) -> bool:
    """Show the topic that the address names, and return whether there is one."""
    record, id = context.result(Topics), address.get("topic")
    if not id or not record or record.unfinished:
        return False
    if not any(topic.id == id for topic in record.topics):
        markup.notice("There is no such topic. An update may have changed it.", "warning")
        return False
    parts.finding(context, Topics, INTRODUCTION)
    reader = TopicReader(context.graph, record)
    topic = reader.topic(id)
    assert topic.spread
    _summary(context, record, topic)
    if not topic.hidden:
        drivers.of_group(context, "topic", topic.id)
    left, right = st.columns([3, 2], gap="medium")
    with left.card("The posts", caption="Oldest first"), parts.paged(topic.posts, POSTS) as skip:
        markup.show(spread.posts(reader.posts(topic, POSTS, skip)))
    with right:
        spread.timeline(topic.spread)
        _first_reports(topic)
        _stories(topic)
        spread.reach(context, topic.spread)
    return True


def _summary(context: Context, record: Topics, topic: Topic) -> None:
    assert topic.spread
    with st.card("Topic") as card:
        with card.header_extras:
            markup.show(markup.link("All topics", "stories"))
        markup.show(markup.block("lead", markup.strong(topic.title)))
        context.warn_if_stale(Rings, Signs)
        left, right = st.columns(2, gap="large")
        facts = {
            "In the collection": topic.size,
            "When (UTC)": topic.span,
            "Terms": markup.tags(markup.link(term, "posts", words=f'"{term}"') for term in topic.terms),
            **spread.shares(topic.spread),
            "Your edits": topic.origin,
        }
        with left:
            markup.show(markup.facts(facts))
            with st.expander("Rename, merge or hide"):
                _forms(context, record, topic)
        with right:
            markup.show(markup.quiet("Typical posts"), spread.posts(topic.typical))


def _forms(context: Context, record: Topics, topic: Topic) -> None:
    graph, others = context.graph, {each.id: each.title for each in record.shown if each.id != topic.id}
    with st.form(f"title of {topic.id}", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        # A found title is not offered for editing: it quotes posts, and would outlast their erasure.
        title = st.text_input("Title", topic.title if topic.renamed else "", max_chars=editing.MAX_TITLE_LENGTH)
        renames = st.form_submit_button("Rename")
    with st.form(f"merge of {topic.id}", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        other = st.selectbox("Merge with", others, index=None, format_func=others.__getitem__, placeholder="A topic")
        merges = st.form_submit_button("Merge")
    with st.container(horizontal=True):
        hides = st.button("Show again" if topic.hidden else "Hide")
        is_own = topic.words and topic.merged == 1
        resets = bool(topic.origin) and st.button("Remove this topic" if is_own else "Undo my edits")
    if renames:
        _edit(context, lambda: editing.rename(graph, topic.id, title))
    if merges:
        _edit(context, lambda: editing.merge(graph, topic.id, [other] if other else []))
    if hides:
        _edit(context, lambda: editing.hide(graph, topic.id, not topic.hidden))
    if resets:
        _edit(context, lambda: editing.reset(graph, topic.id))


def _edit(context: Context, change: Callable[[], None]) -> None:
    """Some edits need the topics to be found again, which is a job."""
    project = context.graph.project
    with messages.errors_shown():
        change()
        if (record := ledger.stored(project, Topics)) and record.unfinished:
            running.start(project, running.updating(record))
        st.rerun()


def _first_reports(topic: Topic) -> None:
    rows = [
        {"": each.placed, "Account": markup.account(vars(each), "account"), "When (UTC)": spread.unbroken(each.when)}
        for each in topic.first
    ]
    with st.card(
        "First reports", caption="Each account's first own post here that is clearly about it", height="content"
    ):
        markup.show(markup.table(rows)) if rows else markup.notice(topic.who_first)
        if topic.caveat:
            markup.notice(topic.caveat, "warning")


def _stories(topic: Topic) -> None:
    rows = [
        {"Story": markup.link(each.title, "stories", story=each.id), "Accounts": each.accounts}
        for each in topic.stories[:STORIES]
    ]
    if rows:
        caption = f"{len(topic.stories):,} with most of their posts in this topic"
        with st.card("Its stories", caption=caption, height="content"):
            markup.show(markup.table(rows))

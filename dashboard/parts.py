"""Parts that several pages show: an account, a group's profile, joint actions, and paging."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

import streamlit as st
from markupsafe import Markup

from analytics.coordination.record import wording
from analytics.evidence import Comparison, JointAction
from analytics.explore import volume
from analytics.explore.coverage.method import make_coverage
from analytics.finding import StoredFinding
from analytics.groups.record import Group
from cypher.errors import FlocklensError
from cypher.graph import Graph, Row, accounts
from cypher.labels import tasks
from cypher.labels.tasks import TaskDefinition
from cypher.labels.votes import UNSURE
from cypher.period import Period
from cypher.schema import FEATURE_PREFIX
from cypher.wording import counted
from dashboard import address, charts, downloads, markup, running
from dashboard.context import Context

F = TypeVar("F", bound=StoredFinding)
POSTS_PER_ROW = 12
FEATURES_SHOWN = 20
_COUNTS = {
    "Followers": "followers_count",
    "Following": "friends_count",
    "Tweets in all": "statuses_count",
    "Likes given": "favourites_count",
}
_FLAGS = {"verified": "verified", "protected": "protected", "default_profile_image": "default picture"}


def heading(title: str) -> Any:
    """A page's title, and beside it a place for its tools."""
    row = st.container(horizontal=True, vertical_alignment="center")
    row.title(markup.as_label(title), anchor=False)
    return row


def finding(context: Context, kind: type[F], introduction: str) -> F | None:
    """The stored finding, under its warnings. If there is none, show `introduction` and a button that makes it."""
    record = context.result(kind)
    if record:
        context.warn_if_stale(kind)
        if record.scope:
            running.button(context.graph.project, f"Find {kind.KIND} among all accounts", running.finding(kind))
        context.warn_of_rejects()
    else:
        markup.notice(introduction)
        running.button(context.graph.project, f"Find {kind.KIND}", running.finding(kind), primary=True)
    return record


@contextmanager
def paged(
    total: int, size: int, name: str = "", read: Callable[[], downloads.Table] | None = None, label: str = "Download"
) -> Iterator[int]:
    """Yields how many rows to skip. Under what the block draws come a pager, and downloads of `read`'s table."""
    place = st.container()
    with st.container(horizontal=True, vertical_alignment="center"):
        skip = address.paged(total, size)
        if total and read:
            st.space("stretch")
            downloads.table(label, name, read)
    with place:
        yield skip


def optional_choice(label: str, name: str, options: Sequence[Any], width: Any = "stretch") -> Any:
    """A select box that may be left empty. The address holds it under `name`."""
    bound = address.choice(name, options)
    return st.selectbox(label, options, index=None, placeholder="Any", width=width, disabled=not options, **bound)


def period(since: Any, until: Any) -> Period:
    """Draw two date boxes in these containers. Call this last in a form: its error would hide any later box."""
    first, last = since.date_input("From", **address.day("from")), until.date_input("To", **address.day("to"))
    if first and last and first > last:
        raise FlocklensError("“From” must not come after “To”.")
    return Period.of(first and first.isoformat(), last and last.isoformat())


def posts_a_day(graph: Graph, days: Mapping[str, int], colour: str, height: int) -> None:
    """Days on which nothing was collected are left out, since an empty bar would say that nobody posted."""
    slices = make_coverage(graph).slices
    sampled = {
        day: count
        for day, count in volume.every_day(days).items()
        if count or any(each.first[:10] <= day <= each.last[:10] for each in slices)
    }
    charts.daily(sampled, colour, height)
    if len(slices) > 1:
        markup.remark(f"Posts were collected in {len(slices):,} separate periods. A longer period gives a higher bar.")


def profile(account: Row) -> None:
    name = markup.block(
        "lead",
        markup.strong(account.get("name") or markup.name_of(account)),
        markup.quiet(markup.name_of(account)) if account.get("name") else None,
    )
    facts = {
        "Id": account["id"],
        "Created": account.get("created_at", "")[:10],
        **{name: account.get(key) for name, key in _COUNTS.items()},
        "Tweets collected": account["tweets"],
        "Known through others": counted(account["cited"], "tweet") if account["cited"] else None,
        "Location": account.get("location"),
        "Website": account.get("url"),
        "Flags": ", ".join(word for key, word in _FLAGS.items() if account.get(key)),
        "Profile seen": account.get("observed_at", "")[:10] if account.get("has_profile") else "Not collected",
    }
    if "tensor_row" in account:
        facts["Id"] = f"{account['id']} (a row of a data set, and no id on any platform)"
    own = sorted(key for key in account if key.startswith(FEATURE_PREFIX))
    facts |= {f"Feature {key.removeprefix(FEATURE_PREFIX)}": str(account[key]) for key in own[:FEATURES_SHOWN]}
    facts["More features"] = len(own[FEATURES_SHOWN:]) or None
    markup.show(name, markup.block("text", account.get("description")), markup.block("gap", markup.facts(facts)))


def tweets(graph: Graph, account: str, limit: int, skip: int = 0) -> None:
    if rows := accounts.timeline(graph, account, limit, skip):
        markup.show(markup.block("tall", markup.posts(rows, author=False)))
    else:
        markup.remark("No tweet of this account was collected.")


def rhythm(graph: Graph, account: str) -> None:
    with st.card("Posting rhythm", caption="Tweets by weekday and hour, in UTC", height="content"):
        if cells := accounts.week(graph, account):
            charts.week(cells)
        else:
            markup.remark("No tweet of this account has a time.")


def label_buttons(task: TaskDefinition, account: str, give: Callable[[str], None], keys: bool = False) -> None:
    """A button's key names the account, so that a late second press can't label the next one."""
    for number, name in enumerate([*task.classes, UNSURE], 1):
        unsure = name == UNSURE
        shortcut = "U" if unsure else str(number) if number <= tasks.MOST_CLASSES else None
        text = "Unsure" if unsure else markup.as_label(name)
        key = f"label {task.name} {account} {name}"
        st.button(text, key=key, on_click=give, args=(name,), shortcut=shortcut if keys else None)


def group_facts(group: Group) -> Markup:
    return markup.facts(
        {
            "Phrases": markup.tags(markup.link(phrase, "posts", words=f'"{phrase}"') for phrase in group.phrases),
            "Words": markup.tags(markup.link(term, "posts", words=term) for term in group.terms),
            "In bios": markup.tags(group.bio_words),
            "Hashtags": markup.tags(markup.link(f"#{tag}", "posts", hashtag=tag) for tag in group.hashtags),
            "Sites": markup.tags(markup.link(site, "posts", link=site) for site in group.domains),
        }
    )


def group_mix(context: Context, key: str, number: int) -> Markup:
    """The chosen task's labels and predictions in one cluster or ring."""
    if not context.task:
        return Markup()
    task, graph = context.task.name, context.graph
    counts = {
        name: accounts.crosstab(graph, key, f"{prefix}_{task}").get(number)
        for name, prefix in ((f"Labels for {task}", "label"), (f"Predictions for {task}", "pred"))
    }
    return markup.facts({name: found and markup.mix(found, context.colours[task]) for name, found in counts.items()})


def two_timelines(found: Comparison, names: dict[str, str]) -> None:
    """`names` maps each account's id to the name to show."""
    caption = "Each mark is a post (UTC). A circle shows where both started within two minutes, after 30 silent minutes"
    with st.card("The two timelines", caption=caption):
        charts.days_by_hours({names[id]: times for id, times in found.times.items()}, found.same_starts)


def joint_actions(actions: Sequence[JointAction]) -> None:
    """Each action's posts side by side, with the time since the first."""
    parts = []
    for action in actions:
        shown = [
            markup.post({key: value for key, value in vars(post).items() if key != "time"}, markup.strong(gap))
            for post, gap in zip(action.posts[:POSTS_PER_ROW], action.gaps, strict=False)
        ]
        details = [f"{action.when} UTC", counted(action.size, "post"), action.subject]
        if action.size > POSTS_PER_ROW:
            details.append(f"the first {POSTS_PER_ROW} are shown")
        parts += [
            markup.block("part", wording(action.kind).action, markup.quiet(markup.joined(details, " · "))),
            markup.block("side", *shown),
        ]
    markup.show(*parts)

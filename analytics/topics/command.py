"""The command `analytics topics`."""

from typing import Annotated

import typer

from analytics.options import AccountsOption, DeviceOption, WithoutFeedsOption, analysing, show_finding
from analytics.stories.command import DEFAULT_LIMIT, show_posts, spread_facts
from analytics.stories.record import StoryPost
from analytics.topics.record import Topic, Topics
from cypher.commands import JsonOption, ProjectOption, SinceOption, UntilOption, show, show_json, show_table
from cypher.errors import FlocklensError, Option
from cypher.output.progress import say
from cypher.period import Period

STORIES_SHOWN = 5

app = typer.Typer()


@app.command()
def topics(
    id: Annotated[str | None, typer.Argument(help="A topic, to see it with its posts or to edit it.")] = None,
    limit: Annotated[
        int | None,
        typer.Option(min=0, help=f"Topics or posts to show; 0 for all. Default: {DEFAULT_LIMIT}; all in JSON."),
    ] = None,
    define: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=WORDS", help="Add a topic of your own. The words are a search, with OR and -word."),
    ] = None,
    rename: Annotated[str | None, typer.Option(metavar="TITLE", help="Give the topic this title.")] = None,
    merge: Annotated[list[str] | None, typer.Option(metavar="ID", help="Merge this other topic into it.")] = None,
    hide: Annotated[bool | None, typer.Option("--hide/--unhide", help="Leave it out of lists and reports.")] = None,
    reset: Annotated[bool, typer.Option("--reset", help="Take back its edits, or remove one of your own.")] = False,
    hidden: Annotated[bool, typer.Option("--hidden", help="List the hidden topics too.")] = False,
    text: Annotated[
        str | None, typer.Option(help="A multilingual sentence-transformers model, or labse, to join translations.")
    ] = None,
    since: SinceOption = None,
    until: UntilOption = None,
    accounts: AccountsOption = None,
    without_feeds: WithoutFeedsOption = False,
    device: DeviceOption = "auto",
    as_json: JsonOption = False,
    project: ProjectOption = None,
) -> None:
    """Show what was talked about: posts on one event, claim or subject, however they are worded."""
    from analytics.scope import choose
    from analytics.topics import editing
    from analytics.topics.method import use_options
    from analytics.topics.reading import TopicReader, current_topics, listed_topics
    from cypher.results import ledger

    period, defined = Period.of(since, until), dict(map(_definition, define or ()))
    is_edit = rename is not None or merge or hide is not None or reset
    if is_edit and not id:
        raise FlocklensError("Give the id of the topic to edit, as in: analytics topics ID --rename TITLE.")
    count = DEFAULT_LIMIT if limit is None and not as_json else limit or None
    with analysing(project) as graph:
        if defined:
            editing.define(graph, defined)
        if not id or period or text or accounts or without_feeds:  # an id alone is that of a topic in the last list
            use_options(graph, period, choose(graph, accounts, without_feeds, Topics.KIND), text)
        if id:
            editing.edit(graph, id, rename, merge or (), hide, reset)
        if id and not reset:  # after which the topic may be gone
            reader = TopicReader(graph, found := current_topics(graph))
            topic = reader.topic(id)
            posts = [] if is_edit else reader.posts(topic, count)
            if as_json:
                show_json({"topic": topic, "posts": posts} | ({"scope": found.scope.as_json()} if found.scope else {}))
            else:
                show_finding(found, False, lambda _: _show_topic(topic, posts))
        else:
            show_finding(listed_topics(graph, count, hidden), as_json, _show_list)
        for sentence in ledger.warnings(graph, "cluster ring signs pred_"):
            say(sentence)


def _definition(given: str) -> tuple[str, str]:
    name, equals, words = given.partition("=")
    if not equals:
        raise FlocklensError(
            Option("define"), f' takes NAME=WORDS, such as "Health=nhs OR hospital", and not {given!r}.'
        )
    return name, words


def _show_list(found: Topics) -> None:
    if not found.topics:
        return show(found.headline)
    rows = [
        (
            each.id,
            each.accounts,
            each.writers,
            each.posts,
            each.title + " (hidden)" * each.hidden,
            ", ".join(each.other_terms[:3]),
        )
        for each in found.topics
    ]
    show_table(["Id", "Accounts", "Wrote", "Posts", "Topic", "Other terms"], rows)
    return show(f"\n{found.limit}\n`analytics topics ID` shows one, with its posts.")


def _show_topic(topic: Topic, posts: list[StoryPost]) -> None:
    show(f"Topic: {topic.title}")
    facts = {
        "Size": topic.size,
        "Your edits": topic.origin,
        "Terms": ", ".join(topic.terms),
        "When (UTC)": topic.span,
        **spread_facts(topic.spread),
        "Stories": "; ".join(f"{each.id} {each.title[:50]}" for each in topic.stories[:STORIES_SHOWN]),
    }
    show("\n".join(f"  {name}: {value}" for name, value in facts.items() if value))
    show_posts("Typical posts", topic.typical)
    show(f"\n{topic.who_first}")
    if topic.first:
        rows = [(each.placed, each.when, each.author, each.post) for each in topic.first]
        show_table(["Place", "First post (UTC)", "Account", "Post"], rows)
    show_posts("The topic's posts", posts)
    if 0 < len(posts) < topic.posts:
        show(f"\nThese are the first {len(posts):,} of {topic.posts:,} posts. --limit 0 shows all.")

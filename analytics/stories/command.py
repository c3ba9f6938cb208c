"""The command `analytics stories`."""

from typing import Annotated

import typer

from analytics.options import AccountsOption, WithoutFeedsOption, analysing, show_finding
from analytics.stories.record import STORY_KINDS, Spread, Stories, Story, StoryPost
from cypher.commands import JsonOption, ProjectOption, SinceOption, UntilOption, show, show_json, show_table
from cypher.errors import FlocklensError
from cypher.output.progress import say
from cypher.period import Period, duration

DEFAULT_LIMIT = 20
TITLE_WIDTH = 90

app = typer.Typer()


@app.command()
def stories(
    id: Annotated[str | None, typer.Argument(help="A story, to see it with its posts in time order.")] = None,
    kind: Annotated[str | None, typer.Option(help=f"One of: {', '.join(STORY_KINDS)}.")] = None,
    words: Annotated[str, typer.Option(help="Search titles, first posts, links and terms; takes OR and -word.")] = "",
    cluster: Annotated[int | None, typer.Option(help="Only what this cluster posted.")] = None,
    side: Annotated[str | None, typer.Option(help="Only what accounts of this class posted.")] = None,
    task: Annotated[str | None, typer.Option(help="The side's task, if several have that class.")] = None,
    since: SinceOption = None,
    until: UntilOption = None,
    limit: Annotated[
        int | None,
        typer.Option(min=0, help=f"Stories or posts to show; 0 for all. Default: {DEFAULT_LIMIT}; all in JSON."),
    ] = None,
    accounts: AccountsOption = None,
    without_feeds: WithoutFeedsOption = False,
    as_json: JsonOption = False,
    project: ProjectOption = None,
) -> None:
    """Show what spread: posts, wordings, links, hashtags and phrases, by how many accounts took them up."""
    from analytics.scope import choose
    from analytics.stories.members import StoryFilter
    from analytics.stories.method import current_stories, limit_stories, listed_stories
    from analytics.stories.reading import StoryReader
    from cypher.results import ledger

    filters = StoryFilter(kind=kind, words=words, period=Period.of(since, until), cluster=cluster, side=side, task=task)
    if id and filters != StoryFilter():
        raise FlocklensError("Give a story's id, or options that choose stories, and not both.")
    count = DEFAULT_LIMIT if limit is None and not as_json else limit or None
    with analysing(project) as graph:
        if not id or accounts or without_feeds:  # an id alone is that of a story in the last list
            limit_stories(graph, choose(graph, accounts, without_feeds, Stories.KIND))
        if id:
            reader = StoryReader(graph, found := current_stories(graph))
            story = reader.story(id)
            posts = reader.posts(story, count)
            if as_json:
                show_json({"story": story, "posts": posts} | ({"scope": found.scope.as_json()} if found.scope else {}))
            else:
                show_finding(found, False, lambda _: _show_story(story, posts))
        else:
            listed = listed_stories(graph, filters, count)
            show_finding(listed, as_json, lambda found: _show_list(found, filters != StoryFilter()))
        for sentence in ledger.warnings(graph, "cluster ring signs pred_"):
            say(sentence)


def _show_list(found: Stories, chosen: bool) -> None:
    if not found.stories:
        return show("No story matches." if chosen else found.headline)
    rows = [
        {
            "Id": story.id,
            "Kind": story.kind,
            **({"Matching": story.matching_accounts} if story.matching_accounts else {}),
            "Accounts": story.accounts,
            "Wrote it": story.wrote,
            "Posts": story.posts,
            "First (UTC)": story.first.when[:16] + ("*" if story.first.caveat else ""),
            "By": story.first.who,
            "Story": story.title if len(story.title) <= TITLE_WIDTH else story.title[:TITLE_WIDTH] + "…",
        }
        for story in found.stories
    ]
    show_table(list(rows[0]), [list(row.values()) for row in rows])
    if any(story.first.caveat for story in found.stories):
        show("\n* Who started it is in doubt. The story's own view says why.")
    return show(f"{found.limit}\n`analytics stories ID` shows one, with its posts.")


def _show_story(story: Story, posts: list[StoryPost]) -> None:
    first = story.first
    show(f"{story.kind.capitalize()}: {story.title}")
    facts = {
        "Size": f"{story.accounts:,} accounts and {story.posts:,} posts, of which {story.retweets:,} are retweets",
        "Of the accounts": story.breakdown,
        "On the platform": story.platform_summary,
        "First": f"{first.who_in_full}, {first.when} UTC. {first.caveat or ''}".strip(),
        "Links": " ".join(story.links),
        "Terms": ", ".join(story.terms),
        "Amplifiers": ", ".join(map(str, story.amplifiers)),
    }
    facts |= spread_facts(story.spread)
    show("\n".join(f"  {name}: {value}" for name, value in facts.items() if value))
    show_posts("The oldest of the earlier posts", first.earlier)
    show_posts("The story's posts", posts)
    if len(posts) < story.posts:
        show(f"\nThese are the first {len(posts):,} of {story.posts:,} posts. --limit 0 shows all.")


def spread_facts(spread: Spread | None) -> dict[str, str]:
    if not spread:
        return {}
    facts = {f"Posts in each {duration(spread.step)}": " ".join(map(str, spread.timeline))}
    sides = {f"Task {task}": reached for task, reached in spread.sides.items()}
    for name, reached in {"Clusters": spread.clusters, **sides, "Rings": spread.rings}.items():
        facts[name] = "; ".join(f"{each.accounts:,} in {each.name}, from {each.when}" for each in reached)
    for name, share in (("From rings", spread.from_rings), ("From accounts with signs", spread.from_signs)):
        facts[name] = "" if share is None else f"{share:.1%} of its posts"
    return facts


def show_posts(heading: str, posts: list[StoryPost]) -> None:
    if posts:
        show(f"\n{heading}:")
    for post in posts:
        show(f"\n{post.when}  {post.author}  {post.kind or 'post'} {post.post}")
        show("  " + " ".join((post.text or "").split()))

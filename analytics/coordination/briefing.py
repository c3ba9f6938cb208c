"""What the report's first page says of the rings."""

from analytics.coordination.record import Ring, Rings, wording
from analytics.finding import Point, Weight
from cypher.period import duration
from cypher.wording import counted, share

# The report leads with the rings if they have so many members, who wrote such a share of the posts.
STRIKING_MEMBERS, STRIKING_SHARE = 20, 0.25
MIN_MEMBERS_SHOWN = 5  # fewer get one line without names, since two readers of one site can make a ring
KINDS_NAMED = 2
UNTIMED = ("overlap", "rhythm")  # kinds whose words need no window


def point(result: Rings) -> Point:
    if not result.rings:
        return Point(result.QUESTION, result.headline, "", result.KIND, Weight.NOTHING)
    members = sum(ring.size for ring in result.rings)
    posts = sum(sum(ring.activity.values()) for ring in result.rings)
    rings = f", in {len(result.rings):,} rings," if result.rings[1:] else ""
    answer = f"{members:,} accounts{rings} acted together more often than chance explains."
    limit = "Shared staff, tools or feeds, or copying one source, give this pattern too. It does not show intent."
    if members >= STRIKING_MEMBERS and posts >= STRIKING_SHARE * result.posts:
        answer += f" They made {share(posts, result.posts)} of the posts."
        return Point(result.QUESTION, answer, limit, result.KIND, Weight.STRIKING)
    weight = Weight.MAIN if members >= MIN_MEMBERS_SHOWN else Weight.MINOR
    return Point(result.QUESTION, answer, limit, result.KIND, weight)


def what_they_did(ring: Ring) -> str:
    """A sentence on the ring's commonest kinds of joint action."""
    kinds = sorted(ring.by_kind, key=lambda each: -each.observed)[:KINDS_NAMED]
    did = ", and ".join(
        wording(each.kind).action.lower() + ("" if each.kind in UNTIMED else f" within {duration(each.window)}")
        for each in kinds
    )
    times = "" if ring.actions is None else f" {counted(ring.actions, 'time')}"
    subject = "Mainly, they" if ring.by_kind[KINDS_NAMED:] else "They"
    return f"Acted together{times}. {subject} {did}." if did else ring.counts

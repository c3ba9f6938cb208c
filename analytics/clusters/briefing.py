"""What the report's first page says of the clusters: the main groups, each of which is a cluster or a family."""

from collections import Counter
from dataclasses import dataclass, replace
from itertools import chain, zip_longest

from analytics.clusters.record import Cluster, Clusters, Verdict
from analytics.explore.palette import GREY, GROUP_COLOURS
from analytics.finding import Point, Weight
from analytics.groups.record import Account
from cypher.wording import counted, listed

MAIN_GROUPS = 6
NAMED = 3  # groups in the answer, and accounts of a group
MARKS = 4
MIN_SIZE_FOR_TARGETS = 20  # a smaller group is better known by its members
MIN_TARGET_SHARE = 0.05  # of a group's members, that must retweet or answer one account for that to describe it


@dataclass(frozen=True)
class MainGroup:
    clusters: list[Cluster]  # largest first
    name: str | None  # the user's
    title: str
    colour: str = GREY

    @property
    def size(self) -> int:
        return sum(each.size for each in self.clusters)

    @property
    def numbers(self) -> list[int]:
        return [each.cluster for each in self.clusters]

    @property
    def label(self) -> str:
        """For the map."""
        return self.name or str(self.numbers[0])

    @property
    def marks(self) -> list[str]:
        """The largest clusters take turns."""
        turns = chain.from_iterable(zip_longest(*(each.marks for each in self.clusters[:2])))
        return list(dict.fromkeys(filter(None, turns)))[:MARKS]

    @property
    def known_by(self) -> tuple[str, list[Account]]:
        """A few accounts that tell a reader what the group is, after the words that introduce them."""
        for words, key in (("Most retweeted:", "retweeted"), ("Most answered:", "answered")):
            members = Counter[Account]()
            for cluster in self.clusters:
                for target in getattr(cluster, key):
                    members[replace(target, members=0)] += target.members
            if self.size >= MIN_SIZE_FOR_TARGETS and max(members.values(), default=0) >= MIN_TARGET_SHARE * self.size:
                return words, [account for account, _ in members.most_common(NAMED)]
        return "Members include", self.clusters[0].central[:NAMED]


def main_groups(result: Clusters) -> list[MainGroup]:
    """The largest few, with the named ones taken first. A family is one group, unless only its clusters have names."""
    groups, alone = [], {each.cluster: each for each in result.communities}
    for family in result.families:
        if family.name or not any(alone[number].name for number in family.clusters):
            groups.append(MainGroup([alone.pop(number) for number in family.clusters], family.name, family.title))
    groups += [MainGroup([each], each.name, each.name or each.title) for each in alone.values()]
    chosen = sorted(groups, key=lambda group: (not group.name, -group.size))[:MAIN_GROUPS]
    # A group has the colour of its largest cluster, or else one that is still free.
    colours = {number: colour for group in chosen if (colour := result.colours.get(number := group.numbers[0]))}
    free = (colour for colour in GROUP_COLOURS if colour not in colours.values())
    chosen = [replace(group, colour=colours.get(group.numbers[0]) or next(free)) for group in chosen]
    return sorted(chosen, key=lambda group: -group.size)


def point(result: Clusters) -> Point:
    verdict, groups = result.strength.verdict if result.strength else Verdict.UNKNOWN, main_groups(result)
    named = [group for group in groups if group.name]
    if not groups or (verdict == Verdict.NONE and not named):
        answer = "The ties between the accounts show no more grouping than chance would give."
        return Point(result.QUESTION, answer, "", result.KIND, Weight.NOTHING)
    if verdict == Verdict.UNKNOWN and not named:
        return Point(result.QUESTION, result.headline, "", result.KIND, Weight.MINOR)
    how = {Verdict.CLEAR: "clear groups", Verdict.WEAK: "loose groups"}.get(verdict)
    if named:
        first, *others = named[:NAMED]
        sizes = [
            f"{first.name} ({counted(first.size, 'account')})",
            *(f"{each.name} ({each.size:,})" for each in others),
        ]
        which = ", among them" if groups[len(sizes) :] else ":"
        answer = f"The accounts fall into {how or 'groups'}{which} {listed(sizes)}."
    else:
        answer = f"The accounts fall into {how}. The largest has {counted(groups[0].size, 'account')}."
    limit = "A group's accounts interact with the same people and things, which does not show that they agree."
    return Point(result.QUESTION, answer, limit if how else f"{result.finding} {limit}", result.KIND)

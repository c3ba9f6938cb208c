"""The records of the roles in a ring or a lead: who posts first, and whose posts are passed on."""

from dataclasses import dataclass

from analytics.groups.record import Absence, Account
from cypher.period import UNITS, duration
from cypher.serialise import optional
from cypher.wording import share

NAMED = 3  # followers in a sentence


@dataclass(frozen=True, kw_only=True)
class Leader(Account):
    """A member that regularly comes before some others, and after none."""

    followers: list[Account]  # the first few
    followed_by: int
    occasions: int  # with its followers, counted pair by pair
    first: int  # those in which it was earlier
    delay: int  # their median, in seconds
    precision: int  # of their times
    is_copied: bool  # most of those were posts with the same words, link or hashtags, and not retweets or sessions
    absence: Absence | None = optional()  # of the accounts that might have been earlier still

    @property
    def sentence(self) -> str:
        more = [f"{self.followed_by - NAMED:,} more"] if self.followed_by > NAMED else []
        *some, last = *map(str, self.followers[:NAMED]), *more
        names, delay = f"{', '.join(some)} and {last}" if some else last, duration(self.delay, self.precision)
        how = f"It was earlier on {self.first:,} of {self.occasions:,} occasions, typically by {delay}."
        if not self.is_copied:
            return f"{self} acts before {names}. {how}"
        return (
            f"{self} looks like a source: {names} post{'s' if self.followed_by == 1 else ''} the same things after it. "
            f"{how} Being copied does not show that it takes part. {self.absence or ''}"
        ).rstrip()


@dataclass(frozen=True)
class Order:
    leaders: list[Leader]
    occasions: int  # counted pair by pair
    tied: int  # those in which the times don't show who was earlier
    precision: int  # the coarsest of their times

    @property
    def sentences(self) -> list[str]:
        if self.leaders:
            return [each.sentence for each in self.leaders]
        if 2 * self.tied >= self.occasions:
            tied, unit = share(self.tied, self.occasions), UNITS[self.precision]
            return [f"Who goes first is unknown: on {tied} of the occasions, both posts have the same {unit}."]
        return ["No member was shown to go first regularly."]


@dataclass(frozen=True, kw_only=True)
class Hub(Account):
    """The author of many of the posts that some accounts retweeted together."""

    posts: int
    of: int  # all the posts that they retweeted together
    is_member: bool

    @property
    def sentence(self) -> str:
        which = f"{self.posts:,} of the {self.of:,} posts" if self.posts < self.of else f"all {self.of:,} posts"
        outside = "" if self.is_member else " Being retweeted does not show that it takes part."
        return f"{self} wrote {which if self.of > 1 else 'the post'} that they retweeted together.{outside}"

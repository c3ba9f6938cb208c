"""Which questions a collection can answer, judged before any analysis from its posts, accounts and time."""

from dataclasses import dataclass

from analytics.explore.coverage.record import Answerability, Slice
from cypher.period import DAY, HOUR, at_most, duration
from cypher.wording import counted, share

MIN_ACCOUNTS = 3  # for a story, or for sides
MIN_RING_POSTS = 3  # a pair must act together this often to be tested
MIN_RING_SECONDS = HOUR // 2  # in a shorter collection, no window is tested
MIN_SIGN_POSTS = 5
MIN_SPAN = DAY  # an account's habits, or the start of a story, don't show in a shorter slice
MIN_SHARE = 0.25  # a test that covers a smaller share of the accounts gives only part of the answer
MIN_SHARE_PASSED_ON = 0.02  # a smaller share of retweets and quotes suggests that the search left them out


@dataclass(frozen=True)
class Totals:
    """The counts from which the answers are judged."""

    slices: list[Slice]
    accounts_by_posts: dict[int, int]
    posts: int
    passed_on: int  # retweets and quotes
    replies: int
    accounts: int
    sharing: int  # accounts with a retweet, quote, hashtag, link or item
    saying: int  # accounts that share something or have any words
    has_retweet_list: bool = False  # a list of edges gives retweets or quotes

    @property
    def longest(self) -> int:
        return max((each.seconds for each in self.slices), default=0)

    @property
    def has_mostly_dates(self) -> bool:
        """Whether most of the dated posts have no time of day."""
        only_dates = sum(each.posts for each in self.slices if each.has_only_dates)
        return 2 * only_dates > sum(each.posts for each in self.slices)

    def with_posts(self, fewest: int) -> int:
        return sum(accounts for posts, accounts in self.accounts_by_posts.items() if posts >= fewest)

    def count_and_share(self, accounts: int) -> str:
        return f"{counted(accounts, 'account')} ({share(accounts, self.accounts)})"


def judge(found: Totals) -> list[Answerability]:
    return [
        Answerability("stories", "What is spreading, and who started it?", *_stories(found)),
        Answerability("amplifiers", "Who amplifies whom?", *_amplifiers(found)),
        Answerability("signs", "Who looks automated?", *_signs(found)),
        Answerability("rings", "Which accounts act together?", *_rings(found)),
        Answerability("sides", "Who takes which side?", *_sides(found)),
    ]


def _stories(found: Totals) -> tuple[str, str]:
    if found.accounts < MIN_ACCOUNTS:
        return "no", f"A story needs posts by at least {MIN_ACCOUNTS} accounts."
    if not found.saying and not found.replies:
        return "no", "The posts have no words, links or retweets."
    if not found.slices:
        return "partly", "You can see what was shared, but not who was first: no post has a time."
    if found.has_mostly_dates:
        return "partly", "Posts have only dates, so you can see on which day a story began, but not who was first."
    longest = found.longest
    if longest < MIN_SPAN:
        return "partly", f"You can see what spread, but seldom who began it: no slice lasts over {at_most(longest)}."
    return "yes", f"Stories can be followed for up to {duration(longest)}, from their first post in the collection."


def _amplifiers(found: Totals) -> tuple[str, str]:
    replies = f" Replies ({share(found.replies, found.posts)} of the posts) show only who is answered."
    if found.has_retweet_list and found.passed_on <= MIN_SHARE_PASSED_ON * found.posts:
        return "partly", "A list of edges shows who passes on whom, but not which posts, or when."
    if not found.passed_on:
        return "no", f"No post is a retweet, or a quote of a known post.{replies if found.replies else ''}"
    some = f"{share(found.passed_on, found.posts)} of the posts"
    if found.passed_on < MIN_SHARE_PASSED_ON * found.posts:
        return "partly", f"Retweets and quotes are {some}: the search may have left them out."
    return "yes", f"Retweets and quotes are {some}."


def _signs(found: Totals) -> tuple[str, str]:
    judged = found.with_posts(MIN_SIGN_POSTS)
    if not judged:
        return "no", f"An account needs {MIN_SIGN_POSTS} posts to be checked, and none has that many."
    why = f"The {found.count_and_share(judged)} with {MIN_SIGN_POSTS} or more posts can be checked."
    if found.has_mostly_dates:
        return "partly", f"{why} Posts have only dates, so their timing can't be checked."
    if found.longest < MIN_SPAN:
        return "partly", f"{why} No whole day is covered, so hours of rest can't be seen."
    return "yes" if judged >= MIN_SHARE * found.accounts else "partly", why


def _rings(found: Totals) -> tuple[str, str]:
    judged, seconds = found.with_posts(MIN_RING_POSTS), sum(each.seconds for each in found.slices)
    if not seconds:
        return "no", "The test compares times, and no post has one."
    if seconds < MIN_RING_SECONDS and len(found.slices) == 1:
        return "no", f"In {duration(seconds)}, everything happens at about the same time."
    if judged < 2:
        return "no", f"Two accounts must act together {MIN_RING_POSTS} times, and no two have that many posts."
    if found.has_mostly_dates:
        return "partly", "Posts have only dates. What accounts shared can be compared, but not when they shared it."
    why = f"The {found.count_and_share(judged)} with {MIN_RING_POSTS} or more posts can be tested."
    if seconds < MIN_SPAN:
        return "partly", f"{why} Finding no ring in {duration(seconds)} says little."
    return "yes" if judged >= MIN_SHARE * found.accounts else "partly", why


def _sides(found: Totals) -> tuple[str, str]:
    if found.saying < MIN_ACCOUNTS:
        return "no", f"Sides need words, links or retweets from at least {MIN_ACCOUNTS} accounts."
    why = f"Seed terms can match the hashtags, links or retweets of {found.count_and_share(found.sharing)}."
    once = found.accounts - found.with_posts(2)
    if 2 * once > found.accounts:
        return "partly", f"{why} Most accounts would be judged by a single post."
    return "yes" if found.sharing >= MIN_SHARE * found.accounts else "partly", why

"""The default model's reasons, each as a plain sentence."""

import re

from analytics.features.names import OWN

NEIGHBOURS_LABELS = "Its neighbours' labels speak for this class"
NEIGHBOURS_SEEDS = "Its neighbours' seed terms or labels speak for this side"
MIX = "This class seems more common in the collection than among the labels"
VECTORS = {
    "words": "It and its neighbours use words that are typical of this class",
    "embedding": "In the embedding that you added, it and its neighbours are typical of this class",
    "mentions": "It and its neighbours mention accounts that are typical of this class",
    "retweets": "It and its neighbours retweet accounts that are typical of this class",
    "friends": "It and its neighbours follow accounts that are typical of this class",
    "followers": "It and its neighbours have followers that are typical of this class",
    "bio": "It and its neighbours have bios that are typical of this class",
    "own": "Your own relations tie it and its neighbours to accounts that are typical of this class",
}
# For each kind of neighbour: its name, and the sentence for an account that has none.
_NEIGHBOURS = {
    "friends": ("Accounts that it follows", "It follows no collected account"),
    "followers": ("Its followers", "No collected account follows it"),
    "mutuals": ("Its mutual followers", "It has no mutual followers in the collection"),
    "addressed": ("Accounts that it mentions or retweets", "It mentions or retweets no collected account"),
    "audience": ("Accounts that mention or retweet it", "No collected account mentions or retweets it"),
    "sharers": ("Accounts that share its hashtags or links", "It has no ties by hashtags or links"),
    "own": ("Its neighbours in your own relations", "It has no ties in your own relations"),
    "everyone": ("Its neighbours", "It has no ties to collected accounts"),
    "two_hops": ("Its neighbours' neighbours", "It has no ties to collected accounts"),
}
# For a high value and for a low one: the word, and its comparative.
_SCALES = {
    "many": (("many", "more"), ("few", "fewer")),
    "high": (("high", "higher"), ("low", "lower")),
    "long": (("long", "longer"), ("short", "shorter")),
    "often": (("often", "more often"), ("rarely", "less often")),
    "much": (("a lot", "more"), ("little", "less")),
    "old": (("old", "older"), ("new", "newer")),
}
_SCALES |= {"few": _SCALES["many"][::-1], "new": _SCALES["old"][::-1]}
# The phrases in both tables complete "They ...".
_FLAGS = {
    "profile_use_background_image": "show a background image",
    "profile_background_image_url": "have a background image",
    "default_profile": "keep the default profile theme",
    "default_profile_image": "have the default picture",
    "default_profile_background_color": "keep the default background colour",
    "default_profile_sidebar_fill_color": "keep the default sidebar colour",
    "default_profile_sidebar_border_color": "keep the default border colour",
    "geo_enabled": "share their location",
    "has_location": "give a location in their profile",
    "has_url": "have a link in their profile",
    "says_bot": "have “bot” in their name, handle or bio",
}
_AMOUNTS = {
    "followers_count": "have {many} followers",
    "friends_count": "follow {many} accounts",
    "listed_count": "are on {many} lists",
    "statuses_count": "have posted {many} tweets in all",
    "favourites_count": "have given {many} likes",
    "created_at": "are {new}",
    "account_age": "are {old}",
    "screen_name_length": "have a {long} handle",
    "screen_name_digits": "have {many} digits in their handle",
    "screen_name_entropy": "have {many} different characters in their handle",
    "screen_name_capitals": "have {many} capitals in their handle",
    "screen_name_underscores": "have {many} underscores in their handle",
    "name_like_handle": "have a {high} likeness between name and handle",
    "name_length": "have a {long} name",
    "name_digits": "have {many} digits in their name",
    "name_words": "have {many} words in their name",
    "description_length": "have a {long} bio",
    "description_hashtags": "have {many} hashtags in their bio",
    "description_mentions": "have {many} mentions in their bio",
    "description_links": "have {many} links in their bio",
    "favourites_over_statuses": "give {many} likes per tweet",
    "followers_over_statuses": "have {many} followers per tweet",
    "followers_over_friends": "have {many} followers per account followed",
    "followers_friends_ratio": "have {many} followers per account followed",
    "listed_over_followers": "are on {many} lists per follower",
    "followers_a_day": "have gained {many} followers a day",
    "friends_a_day": "have followed {many} new accounts a day",
    "statuses_a_day": "have posted {many} tweets a day since their creation",
    "listed_a_day": "have joined {many} lists a day",
    "favourites_a_day": "have given {many} likes a day",
    "posts": "have {many} tweets in the collection",
    "posts_a_day": "have {many} tweets a day in the collection",
    "retweet_share": "have a {high} share of retweets",
    "reply_share": "have a {high} share of replies",
    "quote_share": "have a {high} share of quotes",
    "link_share": "include a link {often}",
    "hashtag_share": "include a hashtag {often}",
    "mention_share": "include a mention {often}",
    "repeated_share": "repeat their own texts {often}",
    "on_the_minute_share": "post on the full minute {often}",
    "post_length": "write {long} tweets",
    "hour_entropy": "spread their tweets over {many} hours of the day",
    "active_hours": "post in {many} different hours of the day",
    "gap_median": "have a {long} usual pause between tweets",
    "gap_mean": "have a {long} average pause between tweets",
    "gap_least": "have a {long} minimum pause between tweets",
    "gap_greatest": "have a {long} maximum pause between tweets",
    "gap_spread": "change the pause between tweets {much}",
    "burst_share": "post twice within a minute {often}",
    "sitting_share": "leave over half an hour between tweets {often}",
    "exclamation_share": "use exclamation marks {often}",
    "question_share": "use question marks {often}",
    "comma_share": "use commas {often}",
    "full_stop_share": "use full stops {often}",
    "colon_share": "use colons or semicolons {often}",
    "dash_share": "use hyphens {often}",
    "bracket_share": "use brackets {often}",
    "apostrophe_share": "use straight apostrophes {often}",
    "quotation_share": "use straight quotation marks {often}",
    "line_break_share": "use line breaks {often}",
    "digit_share": "use digits {often}",
    "symbol_share": "use curly quotes, long dashes or symbols {often}",
    "emoji_share": "use emoji {often}",
    "capitals_share": "write a {high} share of letters as capitals",
    "capital_start_share": "begin tweets with a capital {often}",
    "small_start_share": "begin tweets with a small letter {often}",
    "sentence_end_share": "end tweets with closing punctuation {often}",
    "emoji_a_post": "use {many} emoji per tweet",
    "hashtags_a_post": "use {many} hashtags per tweet",
    "words_a_post": "use {many} words per tweet",
    "word_length": "use {long} words",
    "length_spread": "change the length of their tweets {much}",
    "capitals_spread": "change their use of capitals {much}",
    "word_length_spread": "change the length of their words {much}",
    "own_likeness": "repeat words from tweet to tweet {often}",
    "ties_friends": "follow {many} collected accounts",
    "ties_followers": "have {many} followers in the collection",
    "ties_mutuals": "have {many} mutual followers in the collection",
    "ties_addressed": "have mentioned or retweeted {many} collected accounts",
    "ties_audience": "are mentioned or retweeted by {many} accounts",
    "ties_sharers": "have {many} ties by hashtags or links",
    "ties_own": "have {many} ties in your own relations",
    "friends_to_followers": "follow {many} collected accounts per follower",
    "mutuals_to_friends": "have {few} one-way follows",
    "mutuals_to_followers": "have {few} one-way followers",
    "addressed_to_audience": "give {many} mentions or retweets per one received",
    "mention_out": "mention collected accounts {much}",
    "mention_in": "are mentioned {much}",
    "reply_out": "answer collected accounts {much}",
    "reply_in": "are answered {much}",
    "quote_out": "quote collected accounts {much}",
    "quote_in": "are quoted {much}",
    "retweet_out": "retweet collected accounts {much}",
    "retweet_in": "are retweeted {much}",
    **dict.fromkeys(("url_out", "url_in"), "share links with other accounts {much}"),
    **dict.fromkeys(("hashtag_out", "hashtag_in"), "share hashtags with other accounts {much}"),
}
# The sentences for a value that is missing, and for one that is present.
_MISSING = {
    "posts": ("It has no tweets in the collection", "It has tweets in the collection"),
    "times": ("The times of its tweets are not known", "The times of its tweets are known"),
    **dict.fromkeys(("created_at", "account_age"), ("Its age is not known", "Its age is known")),
}
_MISSING_PROFILE = ("The collection lacks part of its profile", "More is known of its profile than is usual")


def sentence(column: str, high: bool, beyond: float) -> str:
    """Describe a value above (`high`) or below the median. It is more extreme than the share `beyond` of accounts."""
    kind, _, name = column.rpartition(":")
    share = f"{int(100 * beyond)}% of accounts"
    if (subject := name.removeprefix("missing_")).startswith(OWN):
        feature, (word, comparative) = subject.removeprefix(OWN), _SCALES["high"][0 if high else 1]
        if subject != name:
            return f"It has {'no' if high else 'a'} value for {feature}"
        if kind:
            return f"{_NEIGHBOURS[kind][0]} have {word} values of {feature} ({comparative} than for {share})"
        return f"Its {feature} is {comparative} than that of {share}"
    if name.startswith("missing_"):
        return _MISSING.get(name.removeprefix("missing_"), _MISSING_PROFILE)[0 if high else 1]
    if name in _FLAGS and not kind:
        return _singular(_FLAGS[name]) if high else f"It does not {_FLAGS[name].replace('their', 'its')}"
    before, scale, after = re.split("[{}]", _amount(name))
    word, comparative = _SCALES[scale][0 if high else 1]
    if kind:
        return f"{_NEIGHBOURS[kind][0]} {before}{word}{after} ({comparative} than for {share})"
    return f"{_singular(before + comparative + after)} than {share}"


def _amount(name: str) -> str:
    if name in _FLAGS and name not in _AMOUNTS:
        return f"{{often}} {_FLAGS[name]}"
    relation, _, end = name.rpartition("_")  # any other column is the sum of the weights in a relation of the user's
    return _AMOUNTS.get(name) or f"have {{many}} {relation} ties {'to' if end == 'out' else 'from'} other accounts"


def without_neighbours(kind: str) -> str:
    """The mean over no neighbours is stored as 0, which must not be described as a low value."""
    return _NEIGHBOURS[kind][1]


def _singular(phrase: str) -> str:
    verb, rest = phrase.split(" ", 1)
    verb = {"have": "has", "are": "is"}.get(verb, f"{verb}s")
    return f"It {verb} {rest.replace('their', 'its')}"

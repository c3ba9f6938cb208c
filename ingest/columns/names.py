"""What the words of a column's name say that it may be. Its values decide among those."""

import re
import unicodedata
from functools import lru_cache

# Each idea, with the words for it.
_WORDS = {
    "": "str string twitter x bsky legacy public metrics extra attributes extended data record object core result "
    "results details info the of for in on at is has was utc gmt iso unix local full raw original external guess code "
    "entities value long doc fields node stats statistics engagement de del la du da do",
    "user": "user users author authors account from owner poster creator profile sender influencer actor tweeter "
    "channel usuario autor auteur utilisateur nutzer benutzer utente autore pengguna kullanici автор пользователь",
    "post": "tweet status post skeet toot comment submission tuit",
    "id": "id ids did dids pk sid guid rest",
    "handle": "screenname username handle handles usernames login acct nick screen short sn benutzername",
    "name": "name names display displayname real nickname nombre nome nom",
    "text": "text content body message caption selftext rendered texto texte testo tekst teks inhalt contenido contenu "
    "conteudo mensaje текст",
    "time": "created creation date time datetime timestamp epoch posted published publish publication ts "
    "joined join fecha datum zeit hora heure tanggal tarih дата",
    "seen": "crawled collected collection retrieved extracted scraped scrape harvested fetched captured observed",
    "indexed": "indexed",
    "zone": "timezone zone tz offset",
    "url": "url link permalink uri href page enlace lien",
    "urls": "urls links outlinks",
    "expanded": "expanded unwound resolved unshortened",
    "count": "count counts num number total n nb",
    "reply": "reply replied parent to replying",
    "replies": "replies comments",
    "quote": "quote quoted",
    "quotes": "quotes",
    "retweet": "retweet retweeted rt repost reposted reblog reshare",
    "retweets": "retweets reposts shares reblogs rts",
    "by": "by retweeter reposter",
    "likes": "like likes favorite favorites favourite favourites fav favs heart hearts",
    "followers": "follower followers seguidores",
    "friends": "friend friends following followings follows",
    "posts": "tweets statuses posts updates",
    "listed": "listed lists",
    "bio": "bio biography about",
    "description": "description desc",
    "location": "location",
    "verified": "verified",
    "blue": "blue premium",
    "protected": "protected",
    "lang": "lang language langs idioma langue sprache",
    "source": "source client device app application",
    "type": "type kind relationship",
    "platform": "platform network",
    "mentions": "mention mentions mentioned tagged",
    "hashtags": "hashtag hashtags",
    "thread": "conversation thread root",
    "references": "referenced",
    "share": "share shared",
    # What is none of the fields.
    "other": "media image images img photo photos video videos avatar banner thumbnail place geo search query keyword "
    "keywords view views impression impressions bookmark translated translation trans clean cleaned label sentiment "
    "class category topic country city card alt domain domains cid updated edited modified pinned last latest",
}
_IDEAS = {word: idea for idea, words in _WORDS.items() for word in words.split()}
# What the single words would not give.
_PHRASES = (
    (r"(?<![a-z])uid", "user id"),
    (r"response.?to", "reply"),
    (r"original.?(?:tweet|post|status)(?=.?(?:id|user|author|screen))", "retweet "),
)
_KINDS = ("reply", "quote", "retweet")

# The ideas in a name, in any order, and the fields that it may then be, likeliest first.
_OWN = """
id: id user_id | post id: id | text id: id | share id: id | url: permalink urls | post url: permalink
text: text | post text: text | post: text id | description: description text | post description: text
user: screen_name user_id name | user id: user_id | handle: screen_name name | handle name: screen_name name
user handle: screen_name name | user handle name: screen_name name | user name: screen_name name | name: name
time: created_at time | post time: created_at time | share time: created_at | time zone: zone | zone: zone
seen: observed_at | seen time: observed_at | indexed: indexed_at | indexed time: indexed_at
user time: account_created_at screen_name | user url: url | user description: description | bio: description
user bio: description | location: location | user location: location | protected: protected | user protected: protected
verified: verified | user verified: verified | blue: paid | user blue: paid | blue verified: paid
user blue verified: paid | verified type: paid | user verified type: paid
followers: followers_count | user followers: followers_count | source followers: followers_count
friends: friends_count | user friends: friends_count | listed: listed_count | user listed: listed_count
posts: statuses_count text | user posts: statuses_count | user likes: favourites_count
likes: favorite_count | retweets: retweet_count | replies: reply_count | quotes: quote_count
lang: lang | source: platform source | source name: platform source | platform: platform | type: kind
urls: urls | urls url: urls | expanded url: urls | expanded urls: urls | expanded urls url: urls | share url: urls
hashtags: hashtags | hashtags text: hashtags | thread id: thread_id | thread url: thread_id
references: references | references posts: references
"""
_OF_TARGET = """
: {}_id is_{} {}_count {}_users {}_screen_name | id: {}_id {}_user_id | url: {}_id | text: {}_text
user: {}_screen_name {}_user_id {}_users | user id: {}_user_id | handle: {}_screen_name | handle name: {}_screen_name
user name: {}_screen_name | user handle: {}_screen_name | user handle name: {}_screen_name | time: {}_created_at
"""
_OF_REPOSTER = ": reposter_screen_name | id: reposter_id | handle: reposter_screen_name"


def _table(text: str) -> dict[frozenset[str], list[str]]:
    entries = (entry.partition(":") for entry in re.split(r"[|\n]", text) if entry)
    return {frozenset(ideas.split()): fields.split() for ideas, _, fields in entries}


_OWN_FIELDS, _TARGET_FIELDS, _REPOSTER_FIELDS = map(_table, (_OWN, _OF_TARGET, _OF_REPOSTER))


def _unglued(word: str) -> list[str] | None:
    """`followercount` as two words, if it is wholly made of known ones."""
    if word in _IDEAS:
        return [word]
    for end in range(len(word) - 2, 2, -1) if len(word) < 25 else ():
        if word[:end] in _IDEAS and (rest := _unglued(word[end:])):
            return [word[:end], *rest]
    return None


def words(name: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name[:200]).casefold()
    for phrase, meaning in _PHRASES:
        spaced = re.sub(phrase, meaning, spaced)
    plain = "".join(letter for letter in unicodedata.normalize("NFKD", spaced) if not unicodedata.combining(letter))
    return [part for word in re.findall(r"[^\W\d_]+", plain) for part in _unglued(word) or [word]]


@lru_cache(maxsize=4096)
def ideas(name: str) -> frozenset[str]:
    """With `?` for any word that is not known."""
    return frozenset(_IDEAS.get(word, "?") for word in words(name)) - {""}


def is_about_something_else(name: str) -> bool:
    """Whether it is about another post, say, or a picture, so that no values make it the post's own id or text."""
    return bool(ideas(name) & {*_KINDS, "other", "thread", "mentions", "seen", "indexed", "count", "references", "by"})


def fields(name: str) -> list[str]:
    """The fields that a column of this name may be, likeliest first."""
    said = ideas(name)
    if "?" in said or "other" in said:
        return []
    if re.match(r"status(\.|$)", name, re.IGNORECASE):  # an account's state, or its latest post
        return []
    if "mentions" in said and said <= {"mentions", "user", "handle", "name", "id", "post"}:
        return ["mention_ids"] if "id" in said else ["mentions"]
    if "by" in said:
        return _REPOSTER_FIELDS.get(said - {"by", "retweet", "user", "name"}, []) if said != {"by"} else []
    if kinds := [kind for kind in _KINDS if kind in said]:
        rest = said - {kinds[0], "post"}
        if rest == {"count"}:
            # `retweet_retweet_count` is the original's.
            return [f"{kinds[0]}_count"] if sum(_IDEAS.get(word) in _KINDS for word in words(name)) == 1 else []
        return [field.format(kinds[0]) for field in _TARGET_FIELDS.get(rest, [])]
    if "count" in said:
        counted = frozenset("posts" if idea == "post" and said <= {"post", "count", "user"} else idea for idea in said)
        found = _OWN_FIELDS.get(counted - {"count", "post"}, [])
        return [field for field in found if field.endswith("_count")]
    if said == {"user", "name"} and {"display", "displayname", "real", "full", "nickname"} & set(words(name)):
        return ["name"]
    return _OWN_FIELDS.get(said) or (_OWN_FIELDS.get(said - {"post"}, []) if "post" in said else [])

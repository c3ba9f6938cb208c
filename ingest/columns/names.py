"""The one table of synonyms: what the words of a column's name say that it may be. Its values decide among those."""

import re
import unicodedata
from functools import lru_cache

# Each idea, with the words for it.
_WORDS = {
    "": "str string twitter x bsky instagram ig facebook fb tiktok youtube yt reddit telegram tg weibo legacy public "
    "metrics extra attributes extended data record object core result results details info meta metadata snippet top "
    "level the of for in on at is has was utc gmt iso unix ms local full raw original guess code display real "
    "parsed entities value long doc fields node item stats statistics engagement de del la du da do di 微博 的",
    "user": "user users author authors account from owner poster creator profile sender influencer actor tweeter "
    "commenter commentator writer member speaker usuario autor auteur utilisateur nutzer benutzer utente autore compte "
    "cuenta conta gebruiker pengguna penulis akun kullanıcı kullanici yazar автор пользователь 用户 作者 博主 发布者 "
    "ユーザー 投稿者 작성자 사용자 المستخدم",
    "place": "channel chat group page peer canal kanal канал",  # where it was posted: the author, if nobody else is
    "post": "tweet status post skeet toot submission tuit video note aweme postingan "
    "публикация пост 帖子 笔记 ツイート",
    "comment": "comment comentario commentaire kommentar commento komentar yorum комментарий 评论 コメント 댓글",
    "id": "id ids did dids pk sid cid guid rest identifier",
    "handle": "screenname username handle handles usernames login acct screen sn benutzername",
    "name": "name names displayname nick nickname nombre nome nom nama naam adı имя 昵称 名称 用户名 名前 닉네임 이름",
    "text": "text txt content contents body message msg caption selftext rendered texto texte testo tekst teks isi "
    "inhalt nachricht beitrag contenido contenu conteudo mensaje mensagem metin içerik treść текст сообщение 内容 正文 "
    "文本 本文 내용 본문 النص",
    "title": "title headline titulo titre titel titolo judul başlık заголовок 标题 タイトル 제목",
    "time": "created create creation date time datetime timestamp epoch posted published publish publication pub ts "
    "taken sent hour joined join since fecha datum zeit uhrzeit hora heure tanggal waktu tarih saat zaman дата время "
    "时间 日期 发布 日時 날짜 작성일 시간 التاريخ",
    "seen": "crawled crawl collected collection retrieved extracted scraped scrape harvested fetched captured observed",
    "indexed": "indexed",
    "zone": "timezone zone tz offset",
    "url": "url link permalink uri href enlace lien ссылка 链接",
    "urls": "urls links outlinks",
    "expanded": "expanded unwound resolved unshortened external",
    "website": "website",
    "count": "count counts cnt num number total n nb jumlah 数 量",
    "reply": "reply replied parent to replying",
    "replies": "replies comments comentarios respuestas",
    "quote": "quote quoted",
    "quotes": "quotes",
    "retweet": "retweet retweeted rt repost reposted reblog reshare 转发",
    "retweets": "retweets reposts shares reblogs boosts rts forwards",
    "by": "by retweeter reposter",
    "likes": "like likes liked favorite favorites favourite favourites fav favs heart hearts digg votes upvotes 点赞",
    "followers": "follower followers subscribers fans seguidores 粉丝",
    "friends": "friend friends following followings follow follows",
    "posts": "tweets statuses posts updates",
    "listed": "listed lists",
    "bio": "bio biography about signature",
    "description": "description desc",
    "location": "location",
    "verified": "verified",
    "blue": "blue premium",
    "protected": "protected",
    "bot": "bot automated",
    "promoted": "promoted ad sponsored",
    "lang": "lang language langs idioma langue sprache",
    "source": "source client device app application",
    "type": "type kind relationship",
    "platform": "platform network",
    "mentions": "mention mentions mentioned tagged",
    "hashtags": "hashtag hashtags",
    "thread": "conversation thread root",
    "album": "grouped",
    "references": "referenced",
    "share": "share shared",
    # What is none of the fields.
    "other": "media image images img photo photos videos avatar banner thumbnail cover music audio place geo search "
    "query keyword keywords view views impression impressions bookmark translated translation trans clean cleaned "
    "processed tokens label sentiment class category topic country city card alt domain domains updated update edited "
    "modified modify deleted pinned first last latest target recipient sponsor fwd forward forwarded length duration "
    "flair annotator coder",
}
# What the single words would not give.
_PHRASES = (
    (r"(?<![a-z])uid", "user id"),
    (r"(?:short|unique).?name|unique.?id", "handle"),
    (r"response.?to|replies.?to", "reply"),
    (r"^source.?platform$", "platform"),
    (r"external(?=.?(?:author|user|id))", ""),
    (r"^n(?=likes|replies|retweets)", ""),
    (r"media.?group", "grouped"),
    (r"(?:created|posted|written|sent).?by|^by$", "user"),
    (r"original.?(?:tweet|post|status)(?=.?(?:id|user|author|screen))", "retweet "),
)
KINDS = ("reply", "quote", "retweet")

# The ideas in a name, in any order, and the fields that it may then be, likeliest first.
_OWN = """
id: id user_id screen_name | post id: id thread_id | share id: id | url: permalink urls | post url: permalink urls
text: text | post: text id | title: title | description: description text | post description: text
user: screen_name user_id name | user id: user_id | handle: screen_name name | handle name: screen_name name
user handle: screen_name name | user handle name: screen_name name | user name: screen_name name | name: name
user title: name | time: created_at time | share time: created_at | time zone: zone | zone: zone
seen: observed_at | seen time: observed_at | indexed: indexed_at | indexed time: indexed_at
user time: account_created_at screen_name | user url: url screen_name | website: url | user website: url
user description: description | bio: description | location: location | protected: protected | verified: verified
blue: paid | blue verified: paid | verified type: paid | bot: automated | promoted: promoted
followers: followers_count followers | source followers: followers_count | friends: friends_count follows
listed: listed_count | posts: statuses_count text posts | user likes: favourites_count
likes: favorite_count favourites_count | retweets: retweet_count | share: retweet_count | replies: reply_count text
quotes: quote_count | lang: lang | source: platform source | source name: platform source | platform: platform
type: kind | urls: urls | urls url: urls | expanded url: urls | expanded urls: urls | expanded urls url: urls
share url: urls | hashtags: hashtags | hashtags text: hashtags | thread id: thread_id | thread url: thread_id
url id: thread_id | album id: album | references: references | references posts: references
"""
_OF_TARGET = """
: is_{} {}_count {}_id {}_users {}_screen_name | id: {}_id {}_user_id | url: {}_id | text: {}_text | count: {}_count
user: {}_screen_name {}_user_id {}_users | user id: {}_user_id | handle: {}_screen_name | handle name: {}_screen_name
user name: {}_screen_name | user handle: {}_screen_name | user handle name: {}_screen_name | time: {}_created_at
"""
_OF_REPOSTER = ": reposter_screen_name | id: reposter_id | handle: reposter_screen_name"
_OF_PROFILE = {"bio", "location", "protected", "verified", "blue", "bot", "followers", "friends", "listed", "posts"}


def _table(text: str) -> dict[frozenset[str], list[str]]:
    entries = (entry.partition(":") for entry in re.split(r"[|\n]", text) if entry)
    return {frozenset(ideas.split()): fields.split() for ideas, _, fields in entries}


def _unaccented(text: str) -> str:
    return "".join(letter for letter in unicodedata.normalize("NFKD", text) if not unicodedata.combining(letter))


_IDEAS = {word: idea for idea, words in _WORDS.items() for word in _unaccented(words).split()}
_OWN_FIELDS, _TARGET_FIELDS, _REPOSTER_FIELDS = map(_table, (_OWN, _OF_TARGET, _OF_REPOSTER))


def _unglued(word: str) -> list[str] | None:
    """`followercount` as two words, if it is wholly made of known ones."""
    if word in _IDEAS:
        return [word]
    for end in range(len(word) - 1, 0, -1) if len(word) < 25 else ():
        is_long = not word.isascii() or 2 < end < len(word) - 1  # or single letters would spell anything
        if is_long and word[:end] in _IDEAS and (rest := _unglued(word[end:])):
            return [word[:end], *rest]
    return None


def words(name: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name[:200]).casefold()
    for phrase, meaning in _PHRASES:
        spaced = re.sub(phrase, meaning, spaced)
    return [part for word in re.findall(r"[^\W\d_]+", _unaccented(spaced)) for part in _unglued(word) or [word]]


@lru_cache(maxsize=4096)
def ideas(name: str) -> frozenset[str]:
    """With `?` for any word that is not known."""
    return frozenset(_IDEAS.get(word, "?") for word in words(name)) - {""}


def fields(name: str, loosely: bool = False) -> list[str]:
    """The fields that a column of this name may be, likeliest first. `loosely` passes over unknown words."""
    said = ideas(name) - {"?"} if loosely else ideas(name)
    if said & {"?", "other"} or re.match(r"status(\.|$)", name, re.IGNORECASE):  # an account's state or latest post
        return []
    if "comment" in said and said <= {"comment", "count", "post"} and said != {"comment", "post"}:
        return ["reply_count"] if "count" in said else ["text", "reply_count"]
    same = {"place": "user", "comment": "post", "text": "post" if said & {"id", "url", "time", "user"} else "text"}
    said = frozenset(same.get(idea, idea) for idea in said)
    if "mentions" in said and said <= {"mentions", "user", "handle", "name", "id", "post"}:
        return ["mention_ids"] if "id" in said else ["mentions"]
    if "by" in said:
        return _REPOSTER_FIELDS.get(said - {"by", "retweet", "user", "name"}, [])
    if kinds := [kind for kind in KINDS if kind in said]:
        if "count" in said and sum(_IDEAS.get(word) in KINDS for word in words(name)) > 1:
            return []  # `retweet_retweet_count` is the original's
        found = [field.format(kinds[0]) for field in _TARGET_FIELDS.get(said - {kinds[0], "post"}, [])]
        is_phrase = len(words(name)) > 1 and "is" not in words(name)  # `reply_to`, unlike `reply` and `is_reply`
        return sorted(found, key=lambda field: not (is_phrase and field == f"{kinds[0]}_id"))
    if said - {"user"} == {"post", "count"}:
        return ["statuses_count"]
    if said >= {"user", "name"} and {"display", "displayname", "real", "full", "nick", "nickname"} & set(words(name)):
        return ["name", "screen_name"]
    rest = said - {"count", "user"} if said & _OF_PROFILE else said - {"count"}
    found = _OWN_FIELDS.get(rest) or _OWN_FIELDS.get(rest - {"post"}, [])
    return [field for field in found if "count" not in said or field.endswith("_count")]

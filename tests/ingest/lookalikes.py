"""A made-up record or table in each format."""

import json

from hypothesis import strategies as st

from tests.samples import archived, tweet, user

TIME = "Mon Jan 01 12:00:00 +0000 2024"
ENTITIES = {
    "hashtags": [{"text": "a", "tag": "a"}],
    "urls": [{"url": "http://a.example"}],
    "mentions": [{"username": "a"}],
}
GRAPHQL_USERS = {
    2023: {
        "legacy": {"screen_name": "ann", "name": "Ann", "description": "hi", "followers_count": 3, "verified": False}
    },
    2026.0: {
        "core": {"screen_name": "ann", "name": "Ann"},
        "legacy": {"description": "hi", "followers_count": 3},
        "verification": {"verified": False},
    },
    2026.5: {
        "core": {"screen_name": "ann", "name": "Ann"},
        "profile_bio": {"description": "hi"},
        "relationship_counts": {"followers": 3},
        "verification": {"verified": False},
    },
}


def graphql(id, generation=2023, **legacy):
    author = {"__typename": "User", "rest_id": "7", "is_blue_verified": True} | GRAPHQL_USERS[generation]
    return {
        "__typename": "Tweet",
        "rest_id": str(id),
        "core": {"user_results": {"result": author}},
        "legacy": {"full_text": "hello #a", "created_at": TIME, "user_id_str": "7", "entities": ENTITIES} | legacy,
    }


def event(collection, **record):
    commit = {"operation": "create", "collection": f"app.bsky.{collection}", "rkey": "k", "record": record}
    return {"did": "did:plc:a", "time_us": 1704110400_000000, "kind": "commit", "commit": commit}


OTHER_POST = "at://did:plc:b/app.bsky.feed.post/p"
BLUESKY_VIEW = {
    "uri": OTHER_POST,
    "author": {"did": "did:plc:b", "handle": "b.example"},
    "record": {"text": "&amp; #t", "createdAt": "2024-01-01T00:00:00Z", "facets": [{"features": [{"tag": "t"}]}]},
    "indexedAt": "2024-01-01T01:00:00Z",
}
SCRAPED_USER = {
    "_type": "snscrape.modules.twitter.User",
    "id": 7,
    "id_str": "7",
    "username": "ann",
    "followersCount": 0,
}
SCRAPED_USER |= {"listedCount": 0, "created": "2020-01-01 00:00:00+00:00"}
SCRAPED = {"_type": "snscrape.modules.twitter.Tweet", "id": 2**62 + 1, "user": SCRAPED_USER, "rawContent": "a"}
SCRAPED |= {"date": "2024-01-01T12:00:00+00:00", "hashtags": None, "mentionedUsers": [{"id": 8, "username": "bob"}]}
SCRAPED |= {"outlinks": ["http://a.example"], "quotedTweet": {"id": 5}}

RECORDS = [
    tweet(1, 1, entities=ENTITIES, retweeted_status=tweet(2, 2), in_reply_to_user_id=3, retweet_count=1),
    {
        "data": [
            {
                "id": "1",
                "author_id": "1",
                "text": "a",
                "entities": ENTITIES,
                "referenced_tweets": [{"type": "quoted", "id": "2"}],
            }
        ],
        "includes": {"users": [{"id": "1", "username": "a", "public_metrics": {"tweet_count": 1}}]},
        "__twarc": {"url": "u"},
    },
    {"ID": "1", "profile": user(1), "tweet": ["a\n"], "neighbor": {"following": ["2"]}, "domain": ["A"], "label": "1"},
    archived(1, 1, "a", "b QT @c d"),
    {
        "source_platform": "twitter.com",
        "timestamp_collected": 1704110400000,
        "data": graphql(1, 2026.5, retweeted_status_result={"result": graphql(2)}),
    },
    SCRAPED,
    event(
        "feed.post",
        text="a",
        langs=["en"],
        reply={"parent": {"uri": OTHER_POST}},
        embed={"external": {"uri": "http://a.example"}},
    ),
    event("feed.repost", subject={"uri": OTHER_POST}),
    {
        "feed": [
            {
                "post": BLUESKY_VIEW,
                "reason": {"$type": "x#reasonRepost", "by": {"did": "did:plc:c"}, "indexedAt": "2024-01-02T00:00:00Z"},
            }
        ]
    },
    {"id": "t1", "author_id": 1, "text": "a", "entities": ENTITIES, "referenced_tweets": [{"type": "quoted", "id": 2}]},
]
OPERATIONS = (
    "tweetid,userid,user_display_name,user_screen_name,follower_count,account_creation_date,tweet_text,tweet_time,"
    "is_retweet,retweet_userid,retweet_tweetid,hashtags,urls,user_mentions\n"
    f'877919995476496385,{"ab" * 32},{"ab" * 32},{"ab" * 32},3.0,2013-12-07,"two\nlines",2017-06-22 16:03,False,,,'
    f"\"['x', 'y']\",[],\"[12, bob, {'cd' * 32}]\"\n"
)
TWARC = (
    "id,referenced_tweets.retweeted.id,author_id,retweeted_user_id,retweeted_username,created_at,text,"
    "public_metrics.like_count,entities.hashtags,entities.mentions,author.id,author.username,author.name\n"
    '2,1,20,10,ann,2024-01-01T12:00:00.000Z,two\\nlines #a @cy,50,"[""#a""]","[""@cy""]",20,bob,Bob\n'
)
TABLES = [
    OPERATIONS,
    TWARC,
    "source_id,relation,target_id\nu1,followers,u2\nt1,retweeted,t2\n",
    "id,username,date,text,likes,urls\n1,ann,25/12/2020 10:00,hi,1.2K,\"[{'url': 'http://a.example'}]\"\n",
    "id,screen_name,statuses_count,verified,created_at\n1,ann,3,,1183552203000L\n",
]

# Small files whose records collide in every way: on ids, handles, tags and links.
NAMES = st.sampled_from(["ann", "Ann", "bob", "cy"])
IDS = st.integers(1, 4)
TEXTS = st.lists(st.sampled_from(["#a", "#b", "@ann", "@bob", "http://a.example", "word"]), min_size=1).map(" ".join)
USERS = st.builds(user, IDS, NAMES, followers_count=st.none() | IDS)
POSTS = st.builds(tweet, IDS, USERS, TEXTS, day=IDS, truncated=st.booleans(), favorite_count=st.none() | IDS)
ANY_RECORD = st.one_of(
    USERS,
    POSTS,
    st.builds(tweet, IDS, USERS, TEXTS, retweeted_status=POSTS | IDS.map(lambda id: {"id": id})),
    st.builds(tweet, IDS, USERS, TEXTS, in_reply_to_screen_name=NAMES, in_reply_to_status_id=st.none() | IDS),
    st.builds(archived, IDS, IDS, NAMES, TEXTS.map("{} QT @cy yes".format)),
)
ACCOUNTS = st.sampled_from(["1", "2", "@ann", "@bob"])
FILES = st.one_of(
    st.lists(ANY_RECORD, min_size=1, max_size=4).map(lambda records: "\n".join(map(json.dumps, records))),
    st.tuples(NAMES, IDS).map("username,followers\n{0[0]},{0[1]}".format),
    st.tuples(ACCOUNTS, ACCOUNTS).map(lambda pair: "follower,followee\n" + ",".join(pair)),
)

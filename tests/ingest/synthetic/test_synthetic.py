import json

import pandas as pd
import pyarrow as pa
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import cross_val_score

from analytics.text.copies import same_texts
from cypher.errors import FlocklensError
from ingest.synthetic import FILES, generate, words


def tweets_of(folder):
    return [json.loads(line) for line in (folder / "tweets.jsonl").read_text().splitlines()]


def test_a_seed_gives_the_same_bytes(collection, tmp_path):
    generate(tmp_path, 300, 4000, seed=1)
    assert all((tmp_path / name).read_bytes() == (collection / name).read_bytes() for name in FILES)
    generate(tmp_path, 300, 4000, seed=2)
    assert tweets_of(tmp_path) != tweets_of(collection)


@pytest.mark.parametrize(("users", "tweets"), [(2, 1), (3, 50), (500, 20), (200, 3000)])
def test_any_size_gives_that_many(tmp_path, users, tweets):
    generate(tmp_path, users, tweets)
    found = tweets_of(tmp_path)
    assert len({tweet["id_str"] for tweet in found}) == tweets
    assert len({tweet["user"]["id_str"] for tweet in found}) == min(users, tweets)


def test_bots_can_be_told_from_people_but_not_perfectly(collection):
    profiles = pd.DataFrame({tweet["user"]["id"]: tweet["user"] for tweet in tweets_of(collection)}).T
    labels = pd.read_csv(collection / "bot.csv", index_col="user_id")["label"][profiles.index]
    x = profiles[["followers_count", "friends_count", "favourites_count", "statuses_count", "default_profile"]]
    assert 0.6 < cross_val_score(RandomForestClassifier(random_state=0), x, labels, scoring="roc_auc").mean() < 0.95
    assert len(pd.read_csv(collection / "rings.csv")) >= 6


def test_only_rings_and_headlines_are_copies_and_the_stories_stand_out(collection):
    everything = tweets_of(collection)
    posts = pd.DataFrame(
        {"text": each["full_text"], "account": each["user"]["id_str"], "time": pd.Timestamp(each["created_at"])}
        for each in everything
        if "retweeted_status" not in each
    )
    planted = pd.read_csv(collection / "rings.csv", dtype=str).query("kind == 'text'")["user_id"]
    copied = posts["text"].str.startswith(tuple(headline for _, headline in words.HEADLINES))
    groups = pd.Series(same_texts([pa.array(posts["text"].tolist())]))
    assert groups[~copied & ~posts["account"].isin(planted)].is_unique
    assert groups[copied].nunique() == len(words.HEADLINES)
    for _, headline in words.HEADLINES:
        assert posts["text"][posts["text"].str.startswith(headline)].str.split().str[-1].nunique() == 1  # its link
    for _, tag in words.RALLYING_TAGS:
        wave = posts[posts["text"].str.contains(f"#{tag}")]
        assert wave["account"].nunique() >= 10 and wave["time"].max() - wave["time"].min() < pd.Timedelta(hours=3)
    retweeted = pd.Series(each["retweeted_status"]["full_text"] for each in everything if "retweeted_status" in each)
    assert retweeted.mode()[0].startswith(words.VIRAL)


def test_names_stay_unique_when_the_lists_run_out():
    numbers = range(20_000)
    assert len({words.place(number).lower() for number in numbers}) == len(numbers)
    handles = {words.name_and_handle(number, digits)[1].lower() for number in numbers for digits in (None, 0, 999)}
    assert len(handles) == 3 * len(numbers) and max(map(len, handles)) <= 15


def test_real_files_are_never_overwritten(tmp_path):
    (tmp_path / "tweets.jsonl").write_text("mine")
    with pytest.raises(FlocklensError, match="not part of a Flocklens synthetic collection"):
        generate(tmp_path, 10, 10)
    assert (tmp_path / "tweets.jsonl").read_text() == "mine"

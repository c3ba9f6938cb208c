"""The sentences of rings, from their values."""

from dataclasses import replace

import pytest

from analytics.coordination.record import Rings, RingSettings, UntestedPosts, against_chance, subject_of
from cypher.serialise import from_json

RINGS = Rings(RingSettings(3600, 0.05, None, None, [60, 3600]), 900, UntestedPosts(0, 0), ["link"], 0, [])


def test_the_verdict_is_worded_from_the_values_and_is_not_stored():
    found = replace(RINGS, tested_windows=[60], too_coarse=48)
    assert all(part in found.as_json()["verdict"] for part in (found.headline, "48", "1 hour", "retweet"))
    assert "48" not in found.conclusion(lambda count: "some") and "verdict" not in found.content()


def test_a_verdict_that_was_stored_as_a_sentence_is_kept():
    stored = {key: value for key, value in RINGS.content().items() if key not in ("tested_windows", "too_coarse")}
    assert from_json(Rings, stored | {"verdict": "As it was."}).as_json()["verdict"] == "As it was."


@pytest.mark.parametrize(
    ("observed", "expected", "words"), [(1530, 124.7, "about 12"), (5, 2.1, "about 2.4"), (8, 0, "over 100")]
)
def test_the_ratio_to_chance(observed, expected, words):
    assert against_chance(observed, expected) == f"{words} times as often"


def test_a_post_is_shown_by_its_words_and_never_by_its_id():
    tweets = {"stub:text:1": {"text": None}, "2": {"text": "copy"}, "3": {"text": "original"}}
    assert subject_of("overlap", "stub:text:1", "2", tweets) == "“copy”"
    assert subject_of("retweet", "3", "2", tweets) == "“original”"
    assert not any(part in subject_of("reply", "stub:text:1", "2", tweets) for part in ("stub", "copy"))
    assert subject_of("overlap", "https://a.example", "2", tweets) == "https://a.example"
    assert subject_of("phash", "3", "2", tweets) == "3"

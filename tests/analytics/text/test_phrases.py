"""Pairs of words, and the stop words that they leave out."""

from itertools import pairwise

import numpy as np
import pyarrow as pa
from hypothesis import given, settings
from hypothesis import strategies as st

from analytics.text import phrases, stop_words
from analytics.text.terms import Tokens, Vocabulary, words_of
from analytics.text.usage import words_and_phrases


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.lists(st.lists(st.sampled_from("abcx"), max_size=5), min_size=2, max_size=6))
def test_pairs_are_the_usable_neighbours_within_each_text_of_a_slice(texts):
    vocabulary = Vocabulary()
    tokens = vocabulary.tokenise(pa.array(map(" ".join, texts), pa.string()))
    terms = vocabulary.terms()
    rows, keys = phrases.word_pairs(Tokens(tokens.numbers, tokens.starts[1:]), np.asarray(terms != "x", bool))
    plain = [(at, " ".join(pair)) for at, text in enumerate(texts[1:]) for pair in pairwise(text) if "x" not in pair]
    assert list(zip(rows, phrases.spell(keys, terms), strict=True)) == plain


@settings(derandomize=True, max_examples=50, deadline=None)
@given(
    st.lists(st.lists(st.sampled_from(["Dam", "#dam,", "(http://a.org/x)", "https://b.org", "见https://c.cn/大坝"])))
)
def test_ignoring_links_leaves_the_words_of_each_text_as_they_are(texts):
    def words(vocabulary):
        tokens = vocabulary.tokenise(pa.array(map(" ".join, texts), pa.large_string()))
        return vocabulary.terms()[tokens.numbers].tolist(), tokens.starts.tolist()

    assert words(Vocabulary(words_of, ignores_links=True)) == words(Vocabulary(words_of))


def test_a_groups_phrases_do_not_cross_punctuation_links_or_handles():
    text = "harbour bridge, ferry (cracks) pillar @mayor council https://news.example inspectors"
    assert words_and_phrases(pa.array([text] * 2))[1].names.tolist() == ["harbour bridge"]


def test_a_word_is_a_stop_word_only_in_its_own_language():
    assert stop_words.among("the war and its cost".split()) == {"the", "and", "its"}
    assert "war" in stop_words.among("das war nicht die wahl".split())

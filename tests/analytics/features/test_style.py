import shutil
from math import log2

import numpy as np
import pandas as pd
import pytest

from analytics.dataset import MANIFEST, STYLE_FILE, load_data, read_export, read_manifest
from analytics.features import style


def features(tmp_path, posts, accounts):
    table = pd.DataFrame(posts, columns=["row", "time", "kind", "text"])
    table["time"] = pd.to_datetime(table["time"], unit="s", utc=True).dt.as_unit("ms")
    table.to_parquet(tmp_path / "posts.parquet")
    return style.style_features(tmp_path / "posts.parquet", accounts)


@pytest.mark.parametrize("at_once", [2, 100])
def test_style_is_that_of_an_accounts_own_words(tmp_path, monkeypatch, at_once):
    monkeypatch.setattr(style, "POSTS_PER_BATCH", at_once)
    posts = [
        (0, 3630, "reply", "@Ann_1 Été — là! 😀 https://example.org/?a=1"),
        (1, None, "post", "Buy THIS now."),
        (0, 0, "post", "no, why?"),
        (0, 30, "retweet", "SOMEONE ELSE; (2020)"),
        (1, None, "post", "buy this now."),
        (2, 5, "post", ""),
        (2, 5, "post", None),
    ]
    found = features(tmp_path, posts, 4)
    halves = "exclamation question comma symbol emoji capital_start small_start sentence_end burst sitting".split()
    assert found.loc[0, [f"{name}_share" for name in halves]].tolist() == [0.5] * len(halves)
    assert not found.loc[0, ["digit_share", "colon_share", "bracket_share", "full_stop_share"]].any()
    assert found.loc[0, ["gap_least", "gap_greatest", "active_hours"]].tolist() == pytest.approx(
        [log2(31), log2(3601), 2], abs=1e-4
    )
    assert found["own_likeness"].tolist() == [0, 1, 0, 0]
    assert found.loc[1, "capitals_share"] == 0.25
    assert np.isfinite(found.to_numpy()).all()
    assert not found.loc[3].any()


def test_only_the_latest_posts_are_read(tmp_path):
    posts = [(0, -age, "post", "new" if age < style.MAX_POSTS_PER_ACCOUNT else "old!") for age in range(100)]
    assert features(tmp_path, posts, 1).loc[0, ["exclamation_share", "burst_share"]].tolist() == [0, 1]


def test_an_export_without_style_gets_it_and_the_tensors_never_do(exports, tmp_path):
    earlier = shutil.copytree(exports / "full", tmp_path / "export", ignore=shutil.ignore_patterns(STYLE_FILE))
    (earlier / MANIFEST).write_text((earlier / MANIFEST).read_text().replace(f'"{STYLE_FILE}",', ""))
    data = read_export(exports / "full")
    assert data.named_features()["words_a_post"].any()
    assert np.array_equal(read_export(earlier).extra, data.extra)
    assert load_data(data.folder).extra.shape[1] == len(read_manifest(data.folder).extra_features)
    assert set(style.STYLE).isdisjoint(read_manifest(data.folder).extra_features)

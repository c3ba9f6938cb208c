import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import entropy

from analytics import studies
from analytics.dataset import read_export
from analytics.studies import running
from analytics.studies.describing import gain
from analytics.studies.inquiry import Inquiry
from cypher.errors import FlocklensError
from tests.samples import command


@pytest.fixture
def inquiry(exports, tmp_path):
    data = read_export(exports / "full")
    return Inquiry(data, data.task("stance"), tmp_path / "study", ["tree"], seeds=1, encoders=["lsa", "none"])


def table(name, inquiry):
    found = running.run(name, inquiry)
    assert studies.read(inquiry.out) == found
    assert (inquiry.out / studies.PLOT).read_bytes().startswith(b"\x89PNG")
    assert len(pd.read_csv(inquiry.out / studies.TABLE)) == len(found.rows)
    return pd.DataFrame(found.rows)


def accuracies(name, inquiry):
    return table(name, inquiry).query("model != 'majority'").set_index("setting")["accuracy"]


def test_gain_is_the_entropy_that_51_bins_remove():
    y = np.array([0, 0, 1, 1, 1, 1])
    assert gain(y * 7.0, y) == pytest.approx(entropy([2, 4], base=2))
    assert gain(np.array([0, 0.01, 0.015, 0.019, 1, 1]), y) == pytest.approx(entropy([2, 4], base=2) - 4 / 6)


def test_information_gain_ranks_a_feature_that_gives_the_label_away_first(inquiry):
    verified = inquiry.data.named_features()["verified"]
    found = table("information-gain", replace(inquiry, task=replace(inquiry.task, y=verified.astype(int))))
    assert found.gain.iloc[0] == pytest.approx(found.set_index("feature")["gain"]["verified"])
    assert found.gain.iloc[0] == pytest.approx(entropy(np.bincount(verified.astype(int)), base=2))
    assert found.gain.iloc[0] > found.gain.iloc[1] > 0


def test_relations_are_tried_singly_and_combined(inquiry):
    found = accuracies("relations", replace(inquiry, models=["gcn"], device="cpu"))  # a tree would read no edge
    assert {row["accuracy_std"] for row in studies.read(inquiry.out).rows} == {None}  # of one seed
    assert {"follower", "hashtag", "follower + friend", "mention + reply + quote"} < set(found.index)
    assert found.hashtag > found.reply + 0.2  # each side has its hashtags, while replies cross the sides
    assert found["follower + friend"] > found.reply + 0.1


def test_more_labels_help(inquiry):
    found = accuracies("training-size", replace(inquiry, models=["svm"], seeds=3))
    assert (len(found), found["80%"] > found["10%"] + 0.1) == (8, True)


def test_stance_is_in_the_text_and_not_in_the_properties(inquiry):
    found = accuracies("features", replace(inquiry, models=["forest"]))
    assert found.text > found[["properties", "Yang's properties"]].max() + 0.1
    found = accuracies("encoders", replace(inquiry, models=["forest"], seeds=3))
    assert found.lsa > found.none + 0.1


def test_a_domain_is_trained_on_alone_and_tested_on_accounts_held_out(inquiry, monkeypatch):
    ids, settings = inquiry.data.users["id"], []
    with pytest.raises(FlocklensError, match="two domains"):
        running.run("domains", inquiry)
    inquiry.domains = pd.Series(np.resize(["a", "b", "a,b"], len(ids)), ids)
    run = Inquiry._run
    monkeypatch.setattr(
        Inquiry, "_run", lambda self, setting, *rest: settings.append(setting) or run(self, setting, *rest)
    )
    found = table("domains", replace(inquiry, seeds=3))
    assert set(found.tested_on) == {"a", "b", "all others", "all"}
    overall = found.query("tested_on == 'all'").set_index(["model", "setting"])["accuracy"]
    assert (overall["tree"] > overall["majority"] + 0.1).to_dict() == {"a": True, "b": True, "all": True}
    train, tests = settings[0].split(0).train, settings[0].tests(0)
    assert inquiry.domains.iloc[train].str.contains(settings[0].name).all()
    assert not inquiry.domains.iloc[tests["all others"]].str.contains(settings[0].name).any()
    assert not set(train) & set(tests["all"])


def test_transfer_leaves_shared_accounts_out(inquiry, exports):
    with pytest.raises(FlocklensError, match="accounts that they share"):
        running.run("transfer", replace(inquiry, other=inquiry.data))
    other = replace(inquiry, task=inquiry.data.task("bot"), models=["yang"], other=read_export(exports / "other"))
    assert table("transfer", other).set_index("model")["mcc"]["yang"] > 0.35


def test_a_study_resumes_unless_its_labels_changed(inquiry, monkeypatch):
    run, calls = Inquiry._run, []

    def failing_once(self, *arguments):
        calls.append(arguments)
        if len(calls) == 6:
            raise KeyboardInterrupt
        return run(self, *arguments)

    monkeypatch.setattr(Inquiry, "_run", failing_once)
    with pytest.raises(KeyboardInterrupt):
        running.run("training-size", inquiry)
    resumed = running.run("training-size", inquiry)
    assert len(calls) == 16 + 1
    assert resumed == running.run("training-size", replace(inquiry, out=inquiry.out.with_name("again")))
    inquiry.task.y[0] = -1
    running.run("training-size", inquiry)
    assert len(calls) == 16 + 1 + 16 + 16


def test_the_command_describes_each_class_and_keeps_out_of_other_folders(exports, tmp_path):
    line = ["study", "profile", "--task", "bot", "--export", exports / "full", "--json", "--out"]
    rows = pd.DataFrame(json.loads(command("analytics", *line, tmp_path / "study").stdout)["rows"])
    data = read_export(exports / "full")
    users = data.users[data.task("bot").y == 1]
    values = rows.set_index(["measure", "class", "item"])["value"]
    assert values["tweet count", "bot", "50%"] == pytest.approx(users["statuses_count"].median())
    reputation = users["followers_count"] / (users["followers_count"] + users["friends_count"])
    assert values["reputation", "bot", "50%"] == pytest.approx(reputation.median())
    posts = pd.read_parquet(exports / "full" / "posts.parquet")
    tagged = posts["row"][posts["text"].str.contains(r"#damstop\b", case=False)]
    assert values["hashtag", "bot", "#damstop"] == users.index.isin(tagged).sum()
    assert {"reputation", "screen name likelihood", "hashtag"} < set(rows["measure"])
    assert "not a study" in command("analytics", *line, tmp_path, check=False).stderr

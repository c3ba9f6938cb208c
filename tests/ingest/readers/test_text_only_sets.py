"""Made-up files after the published descriptions of PAN-19 and of SemEval-2016 task 6."""

import shutil

import pytest

from cypher import labels
from ingest import loader
from tests.samples import nodes, read


def author(*texts):
    documents = "".join(f"\t\t<document><![CDATA[{text}]]></document>\n" for text in texts)
    return f'<author lang="en">\n\t<documents>\n{documents}\t</documents>\n</author>'


@pytest.mark.parametrize("packed", [False, True])
def test_pan19_is_an_author_a_file(graph, tmp_path, packed):
    (folder := tmp_path / "pan19" / "en").mkdir(parents=True)
    (folder / "a1f0.xml").write_text(author("fish &amp; chips", "two\nlines #tag"))
    (folder / "b2e9.xml").write_text('\ufeff<?xml version="1.0" encoding="UTF-8"?>\n' + author("buy"))
    (folder / "c3d8.xml").write_text(author("buy"))
    (folder / "truth-train.txt").write_bytes(b"a1f0:::human:::female\r\nb2e9:::bot:::bot\r\n")
    (folder / "truth-dev.txt").write_text("c3d8:::bot:::bot\n")
    loader.load(graph.project, [shutil.make_archive(folder.parent, "zip", folder.parent) if packed else folder])
    assert {id: post["text"] for id, post in nodes(graph, "Tweet").items()} == {
        "a1f0:0": "fish & chips",
        "a1f0:1": "two\nlines #tag",
        "b2e9:0": "buy",
        "c3d8:0": "buy",
    }
    assert graph.user_property("label_bot") == {"a1f0": "human", "b2e9": "bot", "c3d8": "bot"}
    assert graph.user_property("label_gender") == {"a1f0": "female"}
    assert labels.read(graph.project, "bot").splits == {"a1f0": "train", "b2e9": "train", "c3d8": "val"}


def test_an_author_that_was_cut_short_is_rejected(tmp_path):
    (tmp_path / "a1.xml").write_text(author("one")[:-12])
    assert "not valid XML" in read(tmp_path / "a1.xml")[1][0][1]


def test_semeval_has_an_account_for_each_tweet_and_a_task_for_each_target(graph, tmp_path):
    header = "ID\tTarget\tTweet\tStance\n"
    (tmp_path / "semeval2016-task6-trainingdata.txt").write_text(
        f'{header}1\tAtheism\t"Quoted, and not closed #SemST\tAGAINST\n2\tFeminist Movement\tYes #SemST\tFAVOR\n'
    )
    (tmp_path / "SemEval2016-Task6-subtaskA-testdata-gold.txt").write_text(f"{header}10001\tAtheism\tHm #SemST\tNONE\n")
    loader.load(graph.project, sorted(tmp_path.glob("*.txt")))
    assert nodes(graph, "Tweet")["semeval:1"]["text"] == '"Quoted, and not closed'
    assert graph.user_property("label_atheism") == {"semeval:1": "against", "semeval:10001": "none"}
    assert graph.user_property("label_feminist_movement") == {"semeval:2": "favor"}
    assert labels.read(graph.project, "atheism").splits == {"semeval:1": "train", "semeval:10001": "test"}

"""A Telegram album is one post. All samples are made up."""

from pathlib import Path

from ingest import files
from tests.ingest.readers.test_other_platforms import NOON, chat, message, saved, telethon
from tests.samples import merged, read, write_lines

MISREAD = Path(__file__).parents[1] / "misread"


def texts(graph):
    return {id.rpartition("/")[2]: post["text"] for id, post in graph["Tweet"].items() if post["collected"]}


def test_a_forwarded_album_is_one_forward_of_one_original(tmp_path):
    graph = merged(tmp_path, MISREAD / "telethon_album_forwarded.jsonl")
    first, second, original = "telegram:channel2001/50", "telegram:channel2002/50", "telegram:channel1001/1"
    assert graph["RETWEETS"] == {(first, original), (second, original)}
    assert set(graph["Tweet"]) == {first, second, original}
    assert ("telegram:channel1001", original) in graph["POSTED"]


def test_an_albums_parts_meet_across_chunks_and_in_any_order(tmp_path, monkeypatch):
    blocks = files.blocks
    monkeypatch.setattr(files, "blocks", lambda text, least=0: blocks(text, 1))
    parts = [telethon(n, "Lamps #harbour" * (n == 3), grouped_id=7, padding="x" * 9000) for n in (4, 3, 2)]
    records = [telethon(5, "Nice", reply_to={"reply_to_msg_id": 3}), *parts, telethon(1, "Alone", grouped_id=None)]
    graph = merged(tmp_path, path := write_lines(tmp_path / "a", records))
    assert texts(graph) == {"1": "Alone", "2": "Lamps #harbour", "5": "Nice"} and len(graph["Tweet"]) == 3
    assert graph["REPLIES_TO"] == {("telegram:channel5/5", "telegram:channel5/2")}
    assert graph["TAGGED"] == {("telegram:channel5/2", "harbour")}
    assert not any(post["items"] for post in read(path)[0]["posts"])


def test_a_table_marks_its_albums_by_a_column(tmp_path):
    rows = [(2, "Lamps on the wall", 7), (3, "", 7), (4, "The ferry is late", ""), (5, "The gate is open", 8)]
    lines = (f"https://t.me/marsh/{n},{text},2024-01-01T12:00:0{n}Z,{album}\n" for n, text, album in rows)
    (path := tmp_path / "a.csv").write_text("url,text,date,grouped_id\n" + "".join(lines))
    graph = merged(tmp_path, path)
    assert (set(texts(graph)), graph["SHARES"]) == ({"2", "4", "5"}, set())


def test_desktops_albums_are_runs_of_pictures_by_one_sender_at_one_time(tmp_path):
    def photo(id, text="", after=0, **fields):
        return message(id, text, photo="a.jpg", date_unixtime=str(NOON + after), **fields)

    forward = {"forwarded_from": "The Daily", "after": 60}
    messages = [
        *(photo(1, "First"), photo(2), photo(3, after=1)),
        *(photo(4, "Second", after=1), photo(5, after=1)),
        photo(6, "Another sender", after=1, from_id="user2"),
        photo(7, "Later", after=30),
        *(photo(8, **forward), photo(9, "Big news", **forward)),
    ]
    other = chat(6, photo(1, "Big news", **forward), photo(2, **forward))
    graph = merged(tmp_path, saved(tmp_path / "a.json", chat(5, *messages)), saved(tmp_path / "b.json", other))
    found = {id: post["text"] for id, post in graph["Tweet"].items() if id.startswith("telegram:channel5/")}
    expected = {1: "First", 4: "Second", 6: "Another sender", 7: "Later", 8: "Big news"}
    assert found == {f"telegram:channel5/{number}": text for number, text in expected.items()}
    assert len(graph["RETWEETS"]) == 2 and len({original for _, original in graph["RETWEETS"]}) == 1

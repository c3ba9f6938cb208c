import io

import pandas as pd
import pytest

from cypher.errors import FlocklensError
from ingest import loader
from ingest.options import Options
from tests.samples import merged, read

BIG = str(2**62 + 1)
CLEAN = pd.DataFrame(
    {
        "id": ["1", "2", BIG],
        "user_id": ["10", "20", "10"],
        "screen_name": ["Ann", "bob", "Ann"],
        "created_at": ["2024-01-02T10:00:00", "2024-01-25T15:30:00", "2024-02-03T00:00:00"],
        "text": ['Café, "so"; #हिन्दी #東京 @BOB https://a.example/x', "RT @Ann: two\nlines", "NA"],
        "in_reply_to_status_id": [None, None, "1440716848299872269"],
        "likes": ["1234", "0", None],
    }
)


def dated(form):
    return CLEAN.assign(created_at=pd.to_datetime(CLEAN["created_at"]).dt.strftime(form))


def as_bytes(write):
    write(file := io.BytesIO())
    return file.getvalue()


def typed():
    return CLEAN.assign(created_at=pd.to_datetime(CLEAN["created_at"]), user_id=[10, 20, 10], likes=[1234, 0, None])


SAVED = {
    "excel's csv": CLEAN.to_csv(sep=";", index=False, lineterminator="\r\n").encode("utf-8-sig"),
    "unicode text": CLEAN.to_csv(sep="\t", index=False).encode("utf-16"),
    "title and index": ("My tweets\n\n" + CLEAN.to_csv() + ",,,,,,,\n").encode(),
    "other names": CLEAN.set_axis(
        [" Tweet ID", "AUTHOR_ID", "Username ", "Date", "Content", "inReplyToTweetId", "Like count"], axis=1
    )
    .to_csv(index=False)
    .encode(),
    "joined files": (CLEAN[:1].to_csv(index=False) + CLEAN[1:].to_csv(index=False)).encode(),
    "R": CLEAN.to_csv(index=False, na_rep="NA").replace("1234", '"1,234"').encode(),
    "day first": dated("%d.%m.%Y %H:%M").to_csv(index=False).encode(),
    "month first": dated("%m/%d/%y %I:%M %p").to_csv(index=False).encode(),
    "spelled": dated("%b %d, %Y · %I:%M %p UTC").to_csv(index=False).encode(),
    "with a zone": CLEAN.assign(created_at=["2 Jan 2024 12:00 UTC+2", "2024/01/25 10:30 EST", "1706918400000"])
    .to_csv(index=False)
    .encode(),
    "day and time": dated("%Y-%m-%d").assign(time=["10:00:00", "3:30 PM", "00:00"]).to_csv(index=False).encode(),
    "parquet": as_bytes(typed().astype({"id": "int64", "in_reply_to_status_id": "int64[pyarrow]"}).to_parquet),
    "xlsx": as_bytes(lambda file: typed().to_excel(file, startrow=2, startcol=1)),
}


@pytest.fixture
def file(tmp_path):
    def file(content):
        (tmp_path / "file").write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / "file"

    return file


def test_a_plain_table_gives_entities_and_retweets_from_its_text(tmp_path, file):
    found = merged(tmp_path, file(CLEAN.to_csv(index=False)))
    assert (found["TAGGED"], found["MENTIONS"]) == ({("1", "हिन्दी"), ("1", "東京")}, {("1", "20")})
    assert (found["LINKS_TO"], found["REPLIES_TO"]) == ({("1", "https://a.example/x")}, {(BIG, "1440716848299872269")})
    [(retweet, original)] = found["RETWEETS"]
    assert (retweet, ("10", original) in found["POSTED"]) == ("2", True)
    assert (found["Tweet"][BIG]["text"], found["User"]["10"]["has_profile"]) == ("NA", False)


@pytest.mark.parametrize("how", SAVED)
def test_a_table_as_people_save_it_gives_the_same_graph(tmp_path, file, how):
    assert merged(tmp_path, file(SAVED[how])) == merged(tmp_path, file(CLEAN.to_csv(index=False)))


def test_options_settle_what_a_file_leaves_open(tmp_path, file):
    text = "nr,wer,was,wann\n1,@ann,é,01/02/2024\n".encode("cp1252")
    columns = {"id": "nr", "username": "wer", "text": "WAS", "created_at": "wann"}
    found = merged(tmp_path, file(text), columns=columns, dates="day-first", encoding="cp1252")
    assert (found["POSTED"], found["Tweet"]["1"]["text"]) == ({("@ann", "1")}, "é")
    assert found["Tweet"]["1"]["created_at"] == pd.Timestamp("2024-02-01").timestamp() * 1000


@pytest.mark.parametrize(
    ("columns", "message"), [({"colour": "id"}, "no kind of table"), ({"created_at": "tpyo"}, "No table has all")]
)
def test_a_mapping_that_is_not_used_is_an_error(file, columns, message):
    with pytest.raises(FlocklensError, match=message):
        loader.dry_run(None, [file(CLEAN.to_csv())], Options(columns=columns))


def test_columns_of_entities_are_trusted_and_empty_ones_make_nothing(tmp_path, file):
    rows = ["1,1,#no http://no.example,,[]", '2,1,a,#a #b,"http://a.example/x,y, http://b.example"', "3,1,a,nan,NaN"]
    found = merged(tmp_path, file("\n".join(["id,user_id,text,hashtags,urls", *rows])))
    assert (found["TAGGED"], found["LINKS_TO"]) == (
        {("2", "a"), ("2", "b")},
        {("2", "http://a.example/x,y"), ("2", "http://b.example")},
    )


@pytest.mark.parametrize("write", ["to_parquet", "to_excel", "to_csv"])
def test_a_sparse_id_column_that_became_floats_loses_only_the_rounded_ids(file, write):
    table = CLEAN.assign(in_reply_to_status_id=[None, 12.0, 1440716848299872269.0])
    tables, rejects = read(file(as_bytes(getattr(table, write))))
    assert [post["id"] for post in tables["posts"] if post["collected"]] == ["1", "2", BIG]
    assert ([post["reply_id"] for post in tables["posts"] if post["id"] == BIG], rejects) == ([f"stub:{BIG}:reply"], [])


def test_damage_costs_its_own_row_only(file):
    rows = [
        b'1,1,"left open,',
        b"2,1,half \xed\xa0\xbd \xf0\x9f nul\0,",
        b'3,1,"fine",',
        b"4,1,caf\xe9,",
        b"5,1,x,3 May",
        b"6,1,x,1 May 2020 IST 10:00",
        b'7,1,"cut sh',
    ]
    tables, rejects = read(file(b"\n".join([b"id,user_id,text,date", *rows])))
    assert [post["text"] for post in tables["posts"]] == ["half \ufffd \ufffd nul\0", "fine", "x", "x"]
    assert {post["created_at"] for post in tables["posts"]} == {None}
    expected = {2: "quote", 5: "--encoding", 8: "cut short"}
    assert [(line, expected[line] in reason) for line, reason in rejects] == [(line, True) for line in expected]


def test_a_table_of_accounts(tmp_path, file):
    found = merged(tmp_path, file("Id,Handle,Followers,Following,Verified,Joined\n7,@Ann,1.2K,3,yes,2020-01-01\n"))
    fields = ("screen_name", "followers_count", "friends_count", "verified", "created_at", "listed_count")
    assert [found["User"]["7"][name] for name in fields] == ["Ann", 1200, 3, True, 1577836800000, None]

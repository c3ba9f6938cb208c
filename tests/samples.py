"""Made-up records in each format, and ways to look at a graph."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from cypher.analyst import plain

ROOT = Path(__file__).parents[1]
SHARED = ROOT.parent / "shared"
needs_real_data = pytest.mark.skipif(not SHARED.is_dir(), reason="the real samples are not in ../shared")


def user(id, handle=None, **fields):
    return {"id_str": str(id), "screen_name": handle or f"user{id}", "followers_count": 1} | fields


def tweet(id, author, text="hello", day=1, **fields):
    """An API v1.1 tweet. Without `entities`, they come from the text."""
    author = author if isinstance(author, dict) else user(author)
    return {
        "id_str": str(id),
        "user": author,
        "text": text,
        "created_at": f"Mon Jan {day:02} 12:00:00 +0000 2024",
    } | fields


def archived(id, author, name, text, link=None):
    """A record of the congresstweets archive."""
    link = f"https://www.twitter.com/{link or f'{name}/statuses/{id}'}"
    return {"id": str(id), "user_id": str(author), "screen_name": name, "time": "2020-10-01T22:19:25-04:00"} | {
        "link": link,
        "text": text,
        "source": "Phone",
    }


def write_lines(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def wipe(graph):
    graph.write_in_batches("MATCH (n) CALL (n) { DETACH DELETE n } IN TRANSACTIONS")


def nodes(graph, label):
    return {
        row["key"]: plain(row["n"])
        for row in graph.read(f"MATCH (n:{label}) RETURN coalesce(n.id, n.tag) AS key, n {{.*}} AS n")
    }


def edges(graph, name):
    query = f"MATCH (a)-[:{name}]->(b) RETURN a.id AS a, coalesce(b.tag, CASE WHEN b:Url THEN b.url END, b.id) AS b"
    return sorted((row["a"], row["b"]) for row in graph.read(query))


def dump(graph):
    """Everything in the graph, in a form that can be compared."""
    found = {label: nodes(graph, label) for label in ("User", "Tweet", "Hashtag", "Url")}
    query = "MATCH (a)-[r]->(b) RETURN [type(r), a.id, coalesce(b.id, b.tag)] AS edge"
    return found | {"edges": sorted(row["edge"] for row in graph.read(query))}


def command(script, *arguments, check=True):
    done = subprocess.run(
        [Path(sys.executable).with_name(script), *map(str, arguments)], capture_output=True, text=True
    )
    assert "Traceback" not in done.stderr, done.stderr
    assert (done.returncode == 0) == check, done.stdout + done.stderr
    return done

"""A synthetic collection with known answers: bots, sides, rings and stories. No account or tweet in it is real."""

import csv
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import orjson

from cypher.errors import FlocklensError, Option
from cypher.output.progress import step
from cypher.project.outputs import require_ours, writing_output
from cypher.schema import FIXED_CLASSES
from ingest.synthetic.accounts import Accounts
from ingest.synthetic.planting import plant
from ingest.synthetic.timeline import Timeline

FILES = ("tweets.jsonl", "follows.csv", "bot.csv", "stance.csv", "rings.csv")
_NOTE = "SYNTHETIC.txt"


@dataclass(frozen=True)
class Generated:
    files: list[str]
    users: int
    tweets: int
    bots: int
    rings: int


def generate(out: str | Path, users: int, tweets: int, seed: int = 0, rings: int | None = None) -> Generated:
    """Write the collection into the folder `out`. The same arguments give the same bytes."""
    if users < 2 or tweets < 1:
        raise FlocklensError(
            "A collection needs ", Option("users"), " of at least 2 and ", Option("tweets"), " of at least 1."
        )
    out = Path(out)
    earlier = [*FILES, _NOTE] if (out / _NOTE).is_file() and (out / _NOTE).read_bytes().startswith(b"Synthetic") else []
    require_ours([out / name for name in (*FILES, _NOTE)], "synthetic collection", earlier)
    with writing_output(out, _NOTE, "synthetic collection", earlier) as folder:
        return _generate(folder, users, tweets, seed, rings)


def _generate(out: Path, users: int, tweets: int, seed: int, rings: int | None) -> Generated:
    (out / _NOTE).write_text(
        f"Synthetic data from: ingest generate --users {users} --tweets {tweets} --seed {seed}"
        + ("" if rings is None else f" --rings {rings}")
    )

    random = np.random.default_rng(seed)
    accounts = Accounts(users, seed, random)
    timeline = Timeline(accounts, tweets, random)
    planted = plant(timeline, accounts, rings, random)
    with (out / "tweets.jsonl").open("wb") as file, step("Generating", tweets) as advance:
        for batch in timeline.batches():
            file.writelines(orjson.dumps(tweet, option=orjson.OPT_APPEND_NEWLINE) for tweet in batch)
            advance(len(batch))

    ids = accounts.ids
    _write(out / "follows.csv", ("follower", "followee"), ((ids[a], ids[b]) for a, b in accounts.follows()))
    for task, classes in (("bot", accounts.is_bot), ("stance", accounts.side)):
        names = (FIXED_CLASSES[task][number] for number in classes.astype(int))
        _write(out / f"{task}.csv", ("user_id", "label"), zip(ids, names, strict=True))
    members = ((ids[member], number, ring.kind) for number, ring in enumerate(planted) for member in ring.members)
    _write(out / "rings.csv", ("user_id", "ring", "kind"), members)
    return Generated(list(FILES), users, tweets, int(accounts.is_bot.sum()), len(planted))


def _write(path: Path, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    with path.open("w", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(header)
        writer.writerows(rows)

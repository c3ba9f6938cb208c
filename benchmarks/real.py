"""Prints Flocklens's score on every real data set, beside a baseline. docs/real-data.md explains the rows.

    python benchmarks/real.py                     # every set
    python benchmarks/real.py ira ordinary        # the sets whose names begin so
    python benchmarks/real.py --only rings signs  # the rows with these words in their names
    python benchmarks/real.py congress --slow     # also other models, an encoder, and QUT's toolkit

Finished rows are kept for as long as the source is unchanged, so a stopped run resumes. To add a row, write a function
in realdata/ that yields its scores, and add a line to ROWS.
"""

import argparse
import hashlib
import json
import os
import signal
import sys
import traceback
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path

from realdata import findings, labelling, models
from realdata.scores import Baseline, Row, Score
from realdata.sets import SETS
from realdata.workspace import Workspace

from analytics.models import twibot
from analytics.models.registry import MODELS

ROOT = Path(__file__).resolve().parents[1]
DATA = ROOT.parent / "shared" / "data"
FAILED = "Failed"

quoted = partial(Baseline, quoted=True)
tuned = partial(quoted, "tuned logistic regression")
trees = partial(quoted, "boosted trees")
with_text = partial(quoted, "as published, with text")
ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
SLOGANS = {"democrat": ["#heroesact", "actblue.com"], "republican": ["#commitmenttoamerica", "winred.com"]}
LEADERS = {"democrat": ["#protectourcare", "@SpeakerPelosi"], "republican": ["foxnews.com", "@GOPLeader"]}
CAUSES = {"democrat": ["#aca", "#climatechange"], "republican": ["#prolife", "#2a", "breitbart.com"]}
US_SEEDS = {
    "hashtags": {"trump": ["#maga", "#trump2024"], "biden": ["#bidenharris2024", "#voteblue"]},
    "party words in bios": {"trump": ["bio:maga", "bio:conservative"], "biden": ["bio:democrat", "bio:resist"]},
    "other words in bios": {"trump": ["bio:patriot", "bio:2a"], "biden": ["bio:blm", "bio:liberal", "bio:🌊"]},
}

ROWS = [
    Row("congress", findings.rings, min_posts=20, toolkit=0.072),
    Row("congress", findings.signs),
    Row("congress", findings.clusters, task="party", baseline=quoted("Leiden", 0.968)),
    Row("congress", findings.sides, task="party", seeds_name="slogans and donation sites", seeds=SLOGANS),
    Row("congress", findings.sides, task="party", seeds_name="other terms and leaders", seeds=LEADERS),
    Row("congress", findings.sides, task="party", seeds_name="causes", seeds=CAUSES),
    Row("congress", models.random_splits, task="party", split="4:0:96", accuracy=tuned(0.968)),
    Row("congress", models.random_splits, task="party", split="10:0:90", accuracy=tuned(0.973)),
    Row("congress", models.random_splits, task="party", split="70:0:30", accuracy=tuned(0.976)),
    Row("congress", models.random_splits, task="party", split="4:0:96", model="botrgcn", seeds=5),
    Row("ira", findings.rings, min_posts=20, toolkit=0.632),
    Row("ira", findings.signs),
    Row("ira", findings.similar, baseline=quoted("the mean cosine of TF-IDF", 0.81)),
    Row("rna", findings.rings, min_posts=20, toolkit=0.0),
    Row("german-election", findings.rings, min_posts=20, halves=False),
    Row("russia", findings.rings, min_posts=3, halves=False),
    Row("ordinary-news", findings.rings, min_posts=3, toolkit=0.126),
    Row("ordinary-reddit", findings.rings, min_posts=20),
    Row("ordinary-reddit", findings.signs),
    Row("ordinary-uk", findings.rings, min_posts=1, toolkit=0.010),
    Row("ordinary-uk", findings.signs),
    Row("x-2024", findings.whole_ids),
    Row("x-2024", findings.rings, min_posts=1, halves=False),
    Row("x-2024", findings.signs),
    Row("x-2024", findings.sides_agreement, seedings=US_SEEDS),
    Row("telegram-news", findings.telegram_texts),
    Row("claims", findings.stories, baseline=quoted("Leiden on nearest posts", 0.87)),
    Row("claims", findings.topics, baseline=quoted("Leiden on nearest posts", 0.87)),
    Row("claims-mixed", findings.topics),
    Row("telegram-news", findings.signs),
    Row("wild-bots-reddit", findings.signs, labelled=True),
    Row("wild-bots-twitter", findings.signs, labelled=True),
    Row("bot-or-not-30", findings.signs, labelled=True),
    Row("bot-or-not-30", models.transfer, trained_on="bot-or-not-31"),
    Row("bot-or-not-30", labelling.queue, task="bot"),
    Row("bot-or-not-31", findings.signs, labelled=True),
    Row("bot-or-not-31", models.transfer, trained_on="bot-or-not-30"),
    Row("botometer", models.five_folds, baseline=quoted("a random forest", 0.856)),
    Row("botometer", labelling.queue, task="bot"),
    Row("other-bots", models.transfer, trained_on="botometer", has_posts=False),
    Row("vaccines", models.few_labels),
    Row("vaccines", models.given_folds),
    Row("vaccines", labelling.queue, task="stance"),
    Row("catalonia", labelling.queue, task="stance"),
    Row("catalonia", models.few_labels),
    Row("catalonia", models.given_split),
    Row("catalonia", models.beside_default, model="botrgcn"),
    Row("mgtab-friends", models.random_splits, task="bot", split="70:20:10", macro_f1=trees(0.753)),
    Row("mgtab-friends", models.random_splits, task="stance", split="70:20:10", macro_f1=trees(0.791)),
    Row("cresci-15", models.published_tensors, accuracy=quoted("a random forest", 0.968)),
    Row("cresci-15", models.published_tensors, model="botrgcn", accuracy=with_text(0.965), f1=with_text(0.973)),
]

COMPARED = [name for name in MODELS if name not in twibot.BASELINES]
SLOW_ROWS = [
    Row("claims", findings.topics, text=ENCODER, baseline=quoted("Leiden with the encoder", 0.92)),
    Row("claims-mixed", findings.topics, text=ENCODER),
    *(Row("vaccines", measure, text=ENCODER) for measure in (models.few_labels, models.given_folds)),
    *(
        Row("congress", models.random_splits, task="party", split=split, model=model, seeds=3)
        for split in ("70:20:10", "4:0:96")
        for model in COMPARED
    ),
    *(Row("congress", models.network_inputs, task="party", split=split) for split in ("4:0:96", "70:20:10")),
    Row("catalonia", models.network_inputs, task="stance", metric="macro_f1"),
    Row("cresci-15", models.network_inputs, task="bot", seeds=3),
    Row("cresci-15", models.published_tensors, model="forest"),
    *(
        Row("cresci-15", models.published_tensors, model=model, f1=with_text(f1))
        for model, f1 in {"gcn": 0.972, "gat": 0.976, "hgt": 0.969, "shgn": 0.973, "rgt": 0.978}.items()
    ),
    *(Row("botometer", models.five_folds, model=model) for model in [*COMPARED, "yang"] if model != "default"),
    *(
        Row(row.set_name, findings.toolkit_flags, min_posts=row.arguments["min_posts"])
        for row in ROWS
        if "toolkit" in row.arguments
    ),
]


def default_work_folder() -> Path:
    """A folder named after the source, so that a kept score never stands in for changed code."""
    digest = hashlib.sha256()
    for package in ("cypher", "ingest", "analytics", "flocklens", "benchmarks"):
        for path in sorted((ROOT / package).rglob("*")):
            if path.is_file() and "__pycache__" not in path.parts:
                digest.update(path.read_bytes())
    return ROOT / "build" / "real" / digest.hexdigest()[:12]


def choose(rows: Iterable[Row], sets: Sequence[str], words: Sequence[str]) -> list[Row]:
    """The rows of each set come together, so that it is loaded once."""
    chosen = [
        row
        for row in rows
        if row.set_name.startswith(tuple(sets) or "") and any(word in row.name for word in words or [""])
    ]
    return sorted(chosen, key=lambda row: list(SETS).index(row.set_name))


def measure(rows: Iterable[Row], workspace: Workspace) -> Iterator[tuple[Row, Score]]:
    """A row that fails is reported, and does not stop the others. The next run tries it again."""
    for row in rows:
        try:
            scores = row.scores(workspace)
        except Exception as error:
            traceback.print_exc()
            scores = [Score(row.name, note=f"{FAILED}: {error!r:.200}")]
        for score in scores:
            yield row, score


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sets", nargs="*", metavar="SET", help=f"One of {', '.join(SETS)}, or the start of a name.")
    parser.add_argument("--only", nargs="+", default=[], metavar="WORD", help="Such as rings, signs or model=svm.")
    parser.add_argument("--slow", action="store_true", help="Add other models, an encoder, and QUT's toolkit.")
    parser.add_argument("--data", type=Path, default=DATA, help="The folder of real data.")
    parser.add_argument("--work", type=Path, help="Keep scores and exports here, and reuse them whatever has changed.")
    parser.add_argument("--json", action="store_true", help="Print fractions, with every metric of a model.")
    options = parser.parse_args()
    if unknown := [start for start in options.sets if not any(name.startswith(start) for name in SETS)]:
        parser.error(f"No set's name begins with {unknown[0]}.")
    if not (rows := choose(ROWS + SLOW_ROWS if options.slow else ROWS, options.sets, options.only)):
        parser.error("No row of these sets has one of those words in its name.")
    if not options.data.is_dir():
        parser.error(f"There is no folder {options.data}. Give the folder of real data with --data.")

    os.environ.pop("NEO4J_URI", None)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that a killed run stops its servers too
    results = []
    with Workspace(options.data.resolve(), (options.work or default_work_folder()).resolve()) as workspace:
        print(f"Scores and exports are kept in {workspace.folder}", file=sys.stderr)
        if not options.json:
            print("| Set | Measure | Flocklens, % | Baseline, % |\n|---|---|---|---|")
        for row, score in measure(rows, workspace):
            results.append({"set": row.set_name, "row": row.name, **asdict(score)})
            if not options.json:
                print(f"| {' | '.join([row.set_name, *score.cells()])} |", flush=True)
    if options.json:
        print(json.dumps(results, indent=1))
    sys.exit(any(result["note"].startswith(FAILED) for result in results))


if __name__ == "__main__":
    main()

"""Sides from a few seed terms: those who use them are examples, from which the default model places the rest."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from analytics.dataset import Dataset, read_export
from analytics.dataset.export import ExportOptions, exported
from analytics.groups.record import Account
from analytics.sides import examples, terms
from analytics.sides.examples import Examples
from analytics.sides.record import ERASED, Seed, Side, Sides
from analytics.sides.seeds import read_seeds
from analytics.snapshot import Snapshot, taken
from analytics.training import fitting, predictions, saved
from analytics.training.card import ModelCard
from analytics.training.record import Predictions
from cypher import labels
from cypher.errors import FlocklensError, TooLittleData
from cypher.graph import Graph
from cypher.graph.statements import statement
from cypher.labels import renames
from cypher.query import analyst
from cypher.results import ledger
from cypher.results.records import Sources

TYPICAL = 8
ENOUGH = 25  # examples of a side


def make_sides(graph: Graph, task: str, seeds: Mapping[str, Iterable[str]], text: str | None = None) -> Predictions:
    """Write `pred_<task>` from each side's terms, and from the task's labels if it has any."""

    def seed(term: str) -> Seed:
        return Seed(term, id_hash=terms.id_hash(analyst.identify(graph, term)) if term.startswith("@") else None)

    today, checked = renames.read(graph.project, task), dict[str, list[Seed]]()
    for name, listed in read_seeds(task, seeds).items():
        checked.setdefault(today.get(name, name), []).extend(map(seed, listed))
    return _make(graph, task, checked, ExportOptions.of(text), again=False)


def remake_sides(graph: Graph, earlier: Predictions) -> Predictions:
    """With the same seeds. One that matches nobody any more is a warning, as long as its side has others."""
    assert earlier.sides
    seeds = {side.name: side.seeds for side in earlier.sides.sides if side.seeds}
    return _make(graph, earlier.task, seeds, ExportOptions.of(earlier.text.encoder), again=True)


def _make(graph: Graph, task: str, seeds: dict[str, list[Seed]], features: ExportOptions, again: bool) -> Predictions:
    project = graph.project
    out = project.model_folder(task).resolve()
    saved.check_destination(out)
    sources = ledger.sources(graph, *features.sources, f"labels:{task}")
    by_retweets = any(seed.id_hash for listed in seeds.values() for seed in listed)
    with taken(graph, "uses", *["RETWEETED"] * by_retweets) as snapshot:
        if not len(snapshot.rows):
            raise TooLittleData("There are no accounts to place. Begin with `ingest load PATH`.")
        accounts = snapshot.profiles(snapshot.rows, ["id", "screen_name", "posts"]).set_index("id")
        seeds, uses, warnings = _count(graph, snapshot, seeds)
    if warnings and not again:
        raise FlocklensError(f"{' '.join(warnings)} Check the spelling, or choose another term.")
    people = labels.read(project, task, "training")
    chosen = examples.choose(task, uses, people)
    kept = predictions.KeptGrounds(graph, features)
    with exported(graph, features) as folder:
        data = read_export(folder)
        if not np.array_equal(data.users["id"], uses.index):
            raise FlocklensError("The collection changed while the sides were being found. Run this again.")
        card, table = _train(graph, data, chosen, out, sources)
        kept.add(card, folder / predictions.GROUNDS)
    table = predictions.with_labels(table, people.agreed(), uses.index)
    placed = table.join(accounts, on="id").assign(judged=table["id"].isin(people.agreed().keys()))
    names = dict.fromkeys([*seeds, *sorted(table["prediction"].unique())])
    sides = [_describe(name, seeds.get(name, []), chosen, placed[placed["prediction"] == name]) for name in names]
    warnings += [
        f"Side {side.name} has only {count} examples. A model learns little from fewer than {ENOUGH}: add a term."
        for side in sides
        if side.seeds and (count := side.seeded + side.labelled) < ENOUGH
    ]
    one_post = float((placed["posts"] <= 1).mean())
    found = Sides(task, card.id, sides, chosen.mixed, unknown=len(uses) - len(table), one_post=one_post)
    result = Predictions(**vars(card), sources=sources, folder=project.place_of(out), warnings=warnings, sides=found)
    predictions.publish(graph, result, table)
    return result


def _count(
    graph: Graph, snapshot: Snapshot, seeds: dict[str, list[Seed]]
) -> tuple[dict[str, list[Seed]], pd.DataFrame, list[str]]:
    """The seeds with their numbers of accounts; each account's uses by side; a sentence for each seed without any."""
    counted: dict[str, list[Seed]] = {name: [] for name in seeds}
    uses, unused = pd.DataFrame(0, snapshot.ids[snapshot.rows], list(seeds)), []
    by_retweets = any(seed.id_hash for listed in seeds.values() for seed in listed)
    hashes = snapshot.ids.map(terms.id_hash) if by_retweets else pd.Index([])
    for name, seed in ((name, seed) for name, listed in seeds.items() for seed in listed):
        if not seed.id_hash:
            found = terms.uses(snapshot, seed.term)
        elif (number := _retweeted(graph, snapshot, hashes, seed)) >= 0:
            found = terms.retweets(snapshot, number)
            id, handle = snapshot.profiles(np.array([number]), ["id", "screen_name"]).fillna("").iloc[0]
            seed = Seed(f"@{handle or id.removeprefix('@')}", id_hash=hashes[number])
        else:
            unused.append(f"An account that was a seed of {name} is no longer in the collection.")
            continue
        uses[name] += found
        counted[name].append(replace(seed, accounts=int(np.count_nonzero(found))))
        if not found.any():
            unused.append(terms.unused(seed.term))
    return counted, uses, unused


def _retweeted(graph: Graph, snapshot: Snapshot, hashes: pd.Index, seed: Seed) -> int:
    """The number of a seed's account, or -1. One that was known by its handle alone may have got an id since."""
    known = [seed.id_hash]
    if seed.term != ERASED and seed.id_hash == terms.id_hash(seed.term.lower()):
        known += map(terms.id_hash, graph.read(statement("accounts/identify"), account=seed.term)[0]["ids"][:1])
    return int(hashes.get_indexer(known).max())


def _train(
    graph: Graph, data: Dataset, chosen: Examples, out: Path, sources: Sources
) -> tuple[ModelCard, pd.DataFrame]:
    """Training scores a model against its examples, which here are mostly seeds. So it is saved without scores."""
    # Those who use slogans are no sample of their side, so no mix of classes may be estimated from their held-out
    # scores: where most accounts post once, that puts nearly all on one side.
    keep = data.folder / predictions.GROUNDS
    fitted = fitting.fit(data, chosen.task, fitting.TrainingOptions(), keep, correct_mix=False)
    assert fitted
    with ledger.unless_erased(graph, sources):
        graph.project.note_copy("model", out)
        return saved.save(
            out, fitted.card.as_seeded(), fitted.model, data.folder, fitted.predictions
        ), fitted.predictions


def _describe(name: str, seeds: list[Seed], chosen: Examples, members: pd.DataFrame) -> Side:
    """The typical accounts are those that the model is surest of, among the half that post most."""
    guessed = members[~members["judged"]]
    active = guessed.nlargest(max(TYPICAL, len(guessed) // 2), "posts").nlargest(TYPICAL, "confidence")
    typical = [Account(row.id, row.screen_name or None) for row in active.fillna({"screen_name": ""}).itertuples()]
    return Side(name, seeds, chosen.seeded.get(name, 0), chosen.labelled.get(name, 0), len(members), typical)

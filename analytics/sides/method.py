"""Finds sides from a few seed terms. Their users are the examples, from which the default model places the rest."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from analytics.dataset import Dataset, read_export
from analytics.dataset.export import ExportOptions, exported
from analytics.groups.record import Account
from analytics.sides import examples, terms
from analytics.sides.examples import ADVISED_EXAMPLES, Examples
from analytics.sides.record import ERASED, Seed, Side, Sides
from analytics.sides.seeds import read_seeds
from analytics.snapshot import Snapshot, taken
from analytics.training import fitting, predictions, saved
from analytics.training.card import ModelCard
from analytics.training.record import Predictions
from cypher import labels
from cypher.errors import FlocklensError, Remedy, TooLittleData
from cypher.graph import Graph
from cypher.graph.statements import statement
from cypher.labels import renames
from cypher.query import analyst
from cypher.results import ledger
from cypher.results.records import Sources
from cypher.results.scope import Scope

MAX_TYPICAL = 8  # accounts listed for a side


def make_sides(
    graph: Graph, task: str, seeds: Mapping[str, Iterable[str]], text: str | None = None, scope: Scope | None = None
) -> Predictions:
    """Write `pred_<task>` from each side's terms, and from the task's labels if it has any."""

    def seed(term: str) -> Seed:
        return Seed(term, id_hash=terms.id_hash(analyst.identify(graph, term)) if term.startswith("@") else None)

    current_names, checked = renames.read(graph.project, task), dict[str, list[Seed]]()
    for name, listed in read_seeds(task, seeds).items():
        checked.setdefault(current_names.get(name, name), []).extend(map(seed, listed))
    return _make(graph, task, checked, ExportOptions.of(text, scope=scope), is_refresh=False)


def remake_sides(graph: Graph, earlier: Predictions) -> Predictions:
    """Find the sides again from the same seeds. A seed that has lost all its accounts gives only a warning."""
    assert earlier.sides
    seeds = {side.name: side.seeds for side in earlier.sides.sides if side.seeds}
    features = ExportOptions.of(earlier.text.encoder, scope=earlier.scope)
    return _make(graph, earlier.task, seeds, features, is_refresh=True)


def _make(
    graph: Graph, task: str, seeds: dict[str, list[Seed]], features: ExportOptions, is_refresh: bool
) -> Predictions:
    project = graph.project
    out = project.model_folder(task).resolve()
    saved.check_destination(out)
    sources = ledger.sources(graph, *features.sources, f"labels:{task}")
    by_retweets = any(seed.id_hash for listed in seeds.values() for seed in listed)
    with taken(graph, "uses", *["RETWEETED"] * by_retweets, scope=features.scope) as snapshot:
        if not len(snapshot.rows):
            raise TooLittleData("There are no accounts to place.", remedy=Remedy(("ingest", "load", "PATH"), "first"))
        accounts = snapshot.profiles(snapshot.rows, ["id", "screen_name", "posts"]).set_index("id")
        seeds, uses, warnings = _count_uses(graph, snapshot, seeds)
    if warnings and not is_refresh:
        raise FlocklensError(f"{' '.join(warnings)} Check the spelling, or choose another term.")
    people = labels.read(project, task, "training")
    chosen = examples.choose(task, uses, people)
    kept = predictions.ScoringCacheStore(graph, features)
    with exported(graph, features) as folder:
        data = read_export(folder)
        if not np.array_equal(data.users["id"], uses.index):
            raise FlocklensError("The collection changed while the sides were being found. Run this again.")
        card, table = _train(graph, data, chosen, out, sources)
        kept.add(card, folder / predictions.SCORING_CACHE)
    table = predictions.with_labels(table, people.agreed(), uses.index)
    placed = table.join(accounts, on="id").assign(judged=table["id"].isin(people.agreed().keys()))
    names = dict.fromkeys([*seeds, *sorted(table["prediction"].unique())])
    sides = [_describe(name, seeds.get(name, []), chosen, placed[placed["prediction"] == name]) for name in names]
    warnings += [
        f"Side {side.name} has only {count} examples, where a model needs about {ADVISED_EXAMPLES}. Add a term."
        for side in sides
        if side.seeds and (count := side.seeded + side.labelled) < ADVISED_EXAMPLES
    ]
    one_post = float((placed["posts"] <= 1).mean())
    found = Sides(task, card.id, sides, chosen.mixed, unknown=len(uses) - len(table), one_post=one_post)
    result = Predictions(
        **vars(card),
        sources=sources,
        folder=project.place_of(out),
        warnings=warnings,
        sides=found,
        scope=features.scope,
    )
    predictions.publish(graph, result, table)
    return result


def _count_uses(
    graph: Graph, snapshot: Snapshot, seeds: dict[str, list[Seed]]
) -> tuple[dict[str, list[Seed]], pd.DataFrame, list[str]]:
    """Returns the seeds with their counts, each account's uses by side, and a warning for each unused seed."""
    counted: dict[str, list[Seed]] = {name: [] for name in seeds}
    uses, unused = pd.DataFrame(0, snapshot.ids[snapshot.rows], list(seeds)), []
    by_retweets = any(seed.id_hash for listed in seeds.values() for seed in listed)
    hashes = snapshot.ids.map(terms.id_hash) if by_retweets else pd.Index([])
    for name, seed in ((name, seed) for name, listed in seeds.items() for seed in listed):
        if not seed.id_hash:
            found = terms.uses(snapshot, seed.term)
        elif (number := _seed_account(graph, snapshot, hashes, seed)) >= 0:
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


def _seed_account(graph: Graph, snapshot: Snapshot, hashes: pd.Index, seed: Seed) -> int:
    """The number of a seed's account, or -1. An account known only by its handle may have got an id since."""
    known = [seed.id_hash]
    if seed.term != ERASED and seed.id_hash == terms.id_hash(seed.term.lower()):
        known += map(terms.id_hash, graph.read(statement("accounts/identify"), account=seed.term)[0]["ids"][:1])
    return int(hashes.get_indexer(known).max())


def _train(
    graph: Graph, data: Dataset, chosen: Examples, out: Path, sources: Sources
) -> tuple[ModelCard, pd.DataFrame]:
    """Train and save the model without its scores, which would only measure its agreement with the seeds."""
    # Accounts that use slogans are not a random sample of their side, so the classes' shares are not corrected from
    # them. Where most accounts post once, that correction would put nearly all on one side.
    keep = data.folder / predictions.SCORING_CACHE
    fitted = fitting.fit(data, chosen.task, fitting.TrainingOptions(), keep, correct_mix=False)
    assert fitted
    with ledger.unless_erased(graph, sources):
        graph.project.note_copy("model", out)
        card = saved.save(out, fitted.card.as_seeded(), fitted.model, data.folder, fitted.predictions)
    return card, fitted.predictions


def _describe(name: str, seeds: list[Seed], chosen: Examples, members: pd.DataFrame) -> Side:
    """The typical accounts are those that the model is surest of, among the half that post most."""
    guessed = members[~members["judged"]]
    active = guessed.nlargest(max(MAX_TYPICAL, len(guessed) // 2), "posts").nlargest(MAX_TYPICAL, "confidence")
    typical = [Account(row.id, row.screen_name or None) for row in active.fillna({"screen_name": ""}).itertuples()]
    return Side(name, seeds, chosen.seeded.get(name, 0), chosen.labelled.get(name, 0), len(members), typical)

"""Finds sides from a few seed terms. Their users are the examples, from which the default model guesses the rest."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from analytics.dataset import read_export
from analytics.dataset.export import ExportOptions, exported
from analytics.groups.record import Account
from analytics.sides import examples, placing
from analytics.sides.examples import ADVISED_EXAMPLES, Examples
from analytics.sides.matching import Counted, Matcher, Seeding
from analytics.sides.record import Seed, Side, Sides
from analytics.snapshot import Snapshot, taken, traits
from analytics.snapshot.cache import Cache
from analytics.snapshot.traits import Traits
from analytics.training import fitting, predictions, saved
from analytics.training.record import Predictions
from cypher import labels
from cypher.errors import FlocklensError
from cypher.graph import Graph
from cypher.output.progress import step
from cypher.period import DAY
from cypher.results import ledger
from cypher.results.scope import Scope

MAX_TYPICAL = 8  # accounts listed for a side


def make_sides(
    graph: Graph, task: str, seeding: Seeding, text: str | None = None, scope: Scope | None = None
) -> Predictions:
    """Write `pred_<task>` from each side's terms, and from the task's labels if it has any."""
    return _make(graph, task, seeding, ExportOptions.of(text, scope=scope), is_refresh=False)


def remake_sides(graph: Graph, earlier: Predictions) -> Predictions:
    """Find the sides again from the same seeds. A seed that has lost all its accounts gives only a warning."""
    assert earlier.sides
    seeding = Seeding({side.name: side.seeds for side in earlier.sides.sides if side.seeds}, earlier.sides.excluded)
    features = ExportOptions.of(earlier.text.encoder, scope=earlier.scope)
    return _make(graph, earlier.task, seeding, features, is_refresh=True)


def _make(graph: Graph, task: str, seeding: Seeding, features: ExportOptions, is_refresh: bool) -> Predictions:
    project, cache = graph.project, Cache(graph)
    out = project.model_folder(task).resolve()
    saved.check_destination(out)
    sources = ledger.sources(graph, *features.sources, f"labels:{task}")
    people = labels.read(project, task, "training")
    kept = predictions.ScoringCacheStore(graph, features)
    with taken(graph, *traits.TABLES, scope=features.scope) as snapshot:
        matcher = Matcher(graph, snapshot)
        counted = matcher.count(seeding)
        if counted.warnings and not is_refresh:
            raise FlocklensError(f"{' '.join(counted.warnings)} Check the spelling, or choose another term.")
        chosen = examples.choose(task, counted.uses, people)
        accounts = snapshot.profiles(snapshot.rows, ["id", "screen_name", "posts"]).set_index("id")
        with exported(graph, features) as folder:
            data = read_export(folder)
            if not np.array_equal(data.users["id"], accounts.index):
                raise FlocklensError("The collection changed while the sides were being found. Run this again.")
            # Accounts that use slogans are not a random sample of their side, so the classes' shares are not corrected
            # from them. Where most accounts post once, that correction would put nearly all on one side.
            scoring_cache = folder / predictions.SCORING_CACHE
            fitted = fitting.fit(data, chosen.task, fitting.TrainingOptions(), scoring_cache, correct_mix=False)
            assert fitted
            found = Traits.cached(cache, snapshot)
            with step("Checking each account's side"):
                guesses = _guesses(chosen, counted, fitted.predictions, snapshot)
                evidence = found.without(matcher.are_seeds(found.names, counted.seeding))
                is_sound = placing.are_sound(evidence, snapshot.rows, snapshot.all_rows, guesses)
            table = _sound(fitted.predictions, accounts.index[is_sound], counted)
            # The model's scores would only measure its agreement with the seeds, so they are not saved.
            card = replace(fitted.card.as_seeded(), predicted=len(table))
            with ledger.unless_erased(graph, sources):
                project.note_copy("model", out)
                card = saved.save(out, card, fitted.model, folder, table)
            kept.add(card, scoring_cache)
    table = predictions.with_labels(table, people.agreed(), accounts.index)
    placed = table.join(accounts, on="id").assign(judged=table["id"].isin(people.agreed().keys()))
    seeds = counted.seeding.sides
    names = dict.fromkeys([*seeds, *sorted(table["prediction"].unique())])
    sides = [_describe(name, seeds.get(name, []), chosen, placed[placed["prediction"] == name]) for name in names]
    undecided = accounts.index.difference(table["id"])
    one_post = float((accounts["posts"] <= 1).mean())
    described = Sides(task, card.id, sides, chosen.mixed, card.unknown, one_post)
    result = Predictions(
        **vars(replace(card, predicted=len(table))),
        sources=sources,
        folder=project.place_of(out),
        warnings=counted.warnings + _few_examples(sides),
        sides=replace(described, undecided=len(undecided), excluded=counted.seeding.excluded),
        scope=features.scope,
    )
    predictions.publish(graph, result, table, undecided)
    return result


def _guesses(chosen: Examples, counted: Counted, guessed: pd.DataFrame, snapshot: Snapshot) -> placing.Guesses:
    classes, rows = pd.Index(chosen.task.classes), snapshot.rows
    guessed = guessed.set_index("id").reindex(snapshot.ids[rows])
    columns = {"account": pc.field("account"), "day": pc.divide(pc.field("time"), 1000 * DAY)}
    by_account = snapshot.read("posts", columns, pc.field("known")).to_pandas().groupby("account")["day"]
    posts, days = by_account.agg(["size", "nunique"]).reindex(rows, fill_value=0).to_numpy().T
    retweets, follows = (snapshot.edges(name, rows)["row"] for name in ("RETWEETED", "FOLLOWS"))
    return placing.Guesses(
        example=classes.get_indexer(chosen.sides),
        side=classes.get_indexer(guessed["prediction"]),
        confidence=guessed["confidence"].fillna(0).to_numpy(),
        # An edge list has retweets without posts.
        actions=np.maximum(posts, np.bincount(retweets, minlength=len(rows)))
        + np.bincount(follows, minlength=len(rows)),
        days=days,
        has_seed_in_bio=counted.in_bio.any(axis=1).to_numpy(),
    )


def _sound(guessed: pd.DataFrame, sound: pd.Index, counted: Counted) -> pd.DataFrame:
    """The guesses for the `sound` accounts, except where a term bars the account from that side."""
    for side, is_barred in counted.barred.items():
        guessed = guessed[(guessed["prediction"] != side) | ~guessed["id"].map(is_barred)]
    return guessed[guessed["id"].isin(sound)]


def _few_examples(sides: list[Side]) -> list[str]:
    return [
        f"Side {side.name} has only {count} examples, where a model needs about {ADVISED_EXAMPLES}. Add a term."
        for side in sides
        if side.seeds and (count := side.seeded + side.labelled) < ADVISED_EXAMPLES
    ]


def _describe(name: str, seeds: list[Seed], chosen: Examples, members: pd.DataFrame) -> Side:
    """The typical accounts are those that the model is surest of, among the half that post most."""
    guessed = members[~members["judged"]]
    active = guessed.nlargest(max(MAX_TYPICAL, len(guessed) // 2), "posts").nlargest(MAX_TYPICAL, "confidence")
    typical = [Account(row.id, row.screen_name or None) for row in active.fillna({"screen_name": ""}).itertuples()]
    return Side(name, seeds, chosen.seeded.get(name, 0), chosen.labelled.get(name, 0), len(members), typical)

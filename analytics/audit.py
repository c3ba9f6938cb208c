"""Estimates how common each class is, from a random sample that people label without seeing any prediction."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import beta

from analytics import lists
from analytics.clusters.record import Clusters
from analytics.training.record import Predictions
from cypher import labels
from cypher.errors import FlocklensError, Option, Remedy
from cypher.graph import Graph, accounts
from cypher.labels import audits, tasks
from cypher.labels.audits import Audit
from cypher.output.notebook import Tabular
from cypher.project import Project, state
from cypher.project.files import writing
from cypher.results import ledger
from cypher.serialise import to_json
from cypher.wording import counted

DEFAULT_SIZE = 200


@dataclass(frozen=True)
class Share:
    share: float | None
    of: int
    interval: list[float]

    def __str__(self) -> str:
        return "-" if self.share is None else "{:.1%} ({:.1%} to {:.1%})".format(self.share, *self.interval)


@dataclass(frozen=True)
class Estimate:
    labelled: int
    skipped: int
    classes: dict[str, dict[str, Share]]  # each class's prevalence, and its predictions' precision and recall
    accuracy: Share | None = None  # of the predictions, among the accounts that have one

    @property
    def widening(self) -> str | None:
        """A sentence on how much the skipped accounts widened the intervals, with the first class as the example."""
        if not self.skipped or not self.classes:
            return None
        name, found = next((name, row["prevalence"]) for name, row in self.classes.items())
        narrow = interval(round((found.share or 0) * found.of), found.of)
        return (
            f"The intervals are wider because {counted(self.skipped, 'account')} got no label (skipped, unsure or "
            f"undecided), and could be of any class. The interval for {name} is {100 * np.ptp(found.interval):.0f} "
            f"points wide, and would be {100 * np.ptp(narrow):.0f} otherwise."
        )


@dataclass(frozen=True, kw_only=True)
class Assessment(Estimate, Tabular):
    audit: int
    task: str
    drawn_at: str
    size: int
    population: int
    cluster: int | None
    seed: int
    model: str | None
    period: str | None = None

    @property
    def sample_in_words(self) -> str:
        among = "the collection" if self.cluster is None else f"cluster {self.cluster}"
        period = f" (period: {self.period})" if self.period else ""
        return f"{self.size:,} of the {self.population:,} accounts in {among} on {self.drawn_at[:10]}{period}"

    def summary(self) -> list[str]:
        return [
            f"Audit {self.audit}, task {self.task}: a random {self.sample_in_words}. "
            f"Labelled: {self.labelled:,}; skipped: {self.skipped:,}.",
            *filter(None, [self.widening]),
        ]

    def table_rows(self) -> list[dict[str, Any]]:
        return [
            {"class": name, "measure": measure, "share": each.share, "of": each.of}
            | {"low": each.interval[0], "high": each.interval[1]}
            for name, row in self.classes.items()
            for measure, each in row.items()
        ]


def draw(
    graph: Graph, task: str, size: int = DEFAULT_SIZE, cluster: int | None = None, seed: int | None = None
) -> Audit:
    """Draw and keep a simple random sample of the collected accounts in the project's period, or of one cluster."""
    labels.check_task(task)
    with graph.project.lock():
        graph.project.require_finished_loads()
        model = ledger.read(graph, Predictions, task)
        if model:
            model.require_finished()
        if cluster is not None and (clusters := ledger.read(graph, Clusters)):
            clusters.require_finished()
        period = state.CHOSEN_SETTINGS.get(graph.project).period
        if cluster is not None:
            population = sorted(id for id, number in graph.user_property("cluster").items() if number == cluster)
            if not population:
                remedy = Remedy(("analytics", "clusters"), "to list the clusters")
                raise FlocklensError(f"There is no cluster {cluster}.", remedy=remedy)
        elif not (population := accounts.collected(graph, period)):
            if period:
                raise FlocklensError(f"There are no accounts to sample in the project's period, {period}.")
            raise FlocklensError("There are no accounts to sample.", remedy=Remedy(("ingest", "load", "PATH")))
        seed = int(np.random.default_rng().integers(2**31)) if seed is None else seed
        predicted = graph.user_property(f"pred_{task}")
        details = audits.Draw(population=len(population), cluster=cluster, seed=seed, model=model.id if model else None)
        if period and cluster is None:
            details["period"] = str(period)
        drawn = [population[at] for at in np.random.default_rng(seed).permutation(len(population))]
        frozen = ((account, predicted.get(account)) for account in drawn)
        return audits.add(graph.project, task, min(size, len(drawn)), details, frozen)


def latest_or_new(
    graph: Graph,
    task: str,
    size: int | None = None,
    cluster: int | None = None,
    seed: int | None = None,
    new: bool = False,
    sheet: Path | None = None,
) -> tuple[Audit, Path]:
    """The latest audit of these accounts, and its sheet to fill in. One is drawn if there is none, or if `new`."""
    if sheet and sheet.exists():
        raise FlocklensError(f"{sheet} is there already, and may hold labels. Name a new file.")
    earlier = [each for each in audits.listed(graph.project, task) if each.details["cluster"] == cluster]
    chosen = earlier[-1] if earlier and not new else draw(graph, task, size or DEFAULT_SIZE, cluster, seed)
    other_size = size and min(size, chosen.details["population"]) != chosen.size
    if other_size or seed not in (None, chosen.details["seed"]):
        drawn = f"Audit {chosen.id} already has a sample of {chosen.size} of these accounts."
        raise FlocklensError(f"{drawn} Add ", Option("new"), " to draw another.")
    sheet = sheet or graph.project.path / "audits" / f"audit-{chosen.id}.csv"
    if not sheet.exists():
        write_sheet(graph, chosen, sheet)
        graph.project.note_copy("audit sheet", sheet)
    return chosen, sheet


def write_sheet(graph: Graph, audit: Audit, path: Path) -> None:
    """Write the sample as a table to fill in and import as labels. It shows no prediction and no earlier label."""
    sample = list(audits.sample(graph.project, audit))
    table = pd.DataFrame({"screen_name": accounts.screen_names(graph, sample), "label": None}, sample)
    with writing(path) as staged:
        lists.write(staged, table)


def interval(hits: int, trials: int, unknown: int = 0) -> list[float]:
    """The Clopper-Pearson 95% interval. `unknown` extra trials count as misses at its low end and hits at its high."""
    total, most = trials + unknown, hits + unknown
    least = beta.ppf(0.025, hits, total - hits + 1) if hits else 0
    return [float(least), float(beta.ppf(0.975, most + 1, total - most) if most < total else 1)]


def _share(hits: int, trials: int, unknown: int = 0) -> Share:
    return Share(hits / trials if trials else None, trials, interval(hits, trials, unknown))


def estimate(truth: list[str | None], predicted: list[str | None], classes: list[str], reached: int = 0) -> Estimate:
    """Estimate from a sample in the order drawn. None is no label. Annotators saw at least `reached` accounts.

    Stopping early in a random order causes no bias. But an account may have been skipped for a reason, so skipped
    accounts widen the intervals in both directions.
    """
    reached = max([reached, *(at for at, label in enumerate(truth, 1) if label)])
    pairs = [(label, guess) for label, guess in zip(truth, predicted, strict=True) if label]
    skipped = [guess for label, guess in zip(truth[:reached], predicted, strict=False) if not label]
    found = {}
    for name in classes if pairs else ():
        actual, flagged = sum(label == name for label, _ in pairs), sum(guess == name for _, guess in pairs)
        found[name] = {"prevalence": _share(actual, len(pairs), len(skipped))}
        if any(predicted):
            hits, doubtful = pairs.count((name, name)), skipped.count(name)
            ends = interval(hits, actual + len(skipped) - doubtful)[0], interval(hits + doubtful, actual + doubtful)[1]
            found[name] |= {
                "precision": _share(hits, flagged, doubtful),
                "recall": replace(_share(hits, actual), interval=list(ends)),
            }
    right = [label == guess for label, guess in pairs if guess]
    accuracy = _share(sum(right), len(right), sum(map(bool, skipped))) if right else None
    return Estimate(len(pairs), len(skipped), found, accuracy)


def report(project: Project, audit: Audit) -> dict[str, Any]:
    """`assess`, as `--json` prints it."""
    return to_json(assess(project, audit))


def assess(project: Project, audit: Audit) -> Assessment:
    """Each class's prevalence, and the precision and recall of the predictions from when the audit was drawn."""
    sample, answers = audits.sample(project, audit), labels.read(project, audit.task, audit.id)
    classes = labels.classes(audit.task, [*tasks.read(project, audit.task).classes, *filter(None, sample.values())])
    reached = max((at for at, account in enumerate(sample, 1) if answers.votes.get(account)), default=0)
    found = estimate([answers.label(account) for account in sample], list(sample.values()), classes, reached)
    return Assessment(
        **vars(found), audit=audit.id, task=audit.task, drawn_at=audit.at, size=audit.size, **audit.details
    )

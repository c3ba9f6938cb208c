"""A project's methods for tasks, tensors, models and audits. Imports are lazy, since PyTorch takes seconds to load."""

from collections.abc import Mapping, Sequence
from itertools import compress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from analytics import refresh
from analytics.training.record import Predictions
from cypher.graph.statements import statement
from cypher.labels import audits, editing, tasks
from flocklens.base import Accounts, Base, scope

if TYPE_CHECKING:
    from torch_geometric.data import Data, HeteroData

    from analytics.audit import Assessment
    from analytics.dataset.manifest import Manifest
    from analytics.labelling.agreement import Agreement
    from analytics.labelling.selection import Selection
    from analytics.training.explanation import Explanation

Ratio = tuple[float, float, float]  # training, validation and test


class Models(Base):
    def to_pyg(
        self,
        task: str | None = None,
        *,
        text: str | None = None,
        preset: str | None = None,
        accounts: Accounts = None,
        without_feeds: bool = False,
        split: Ratio | None = None,
        seed: int = 0,
        full: bool = False,
    ) -> "Data | HeteroData":
        """The accounts and their relations as PyG's `Data`, with `ids`, `relation_names` and `feature_names`.

        With a task it also has `y`, `class_names`, `train_mask`, `val_mask` and `test_mask`. The split is the labels'
        own if they have one, and otherwise 70:20:10 at random, with each group on one side. With `full` it is
        `HeteroData`, whose nodes are of the types user, tweet, hashtag and url.
        """
        from analytics.dataset import load_data, load_hetero_data
        from analytics.dataset.export import ExportOptions, exported

        with (
            self._analysing() as graph,
            exported(graph, ExportOptions.of(text, preset, scope(graph, accounts, without_feeds)), full=full) as folder,
        ):
            data = (load_hetero_data if full else load_data)(folder, task, split, seed).clone()  # outlives the folder
        users = data["user"] if full else data
        self._node_ids = list(users.ids)
        if task:
            self._test_sets[task] = list(compress(users.ids, users.test_mask.tolist()))
        return data

    def export(
        self,
        out: str | Path,
        *,
        text: str | None = None,
        preset: str | None = None,
        accounts: Accounts = None,
        without_feeds: bool = False,
        full: bool = False,
    ) -> "Manifest":
        """Write the tensors to a folder, in MGTAB's layout. `full` adds the tweets, hashtags and URLs."""
        from analytics.dataset.export import ExportOptions, export

        with self._analysing() as graph:
            return export(graph, out, ExportOptions.of(text, preset, scope(graph, accounts, without_feeds)), full)

    def train(
        self,
        task: str,
        model: str = "default",
        *,
        text: str | None = None,
        relations: Sequence[str] | None = None,
        accounts: Accounts = None,
        without_feeds: bool = False,
        seed: int = 0,
        device: str = "auto",
        batches: str = "auto",
        out: str | Path | None = None,
    ) -> Predictions:
        """Fit a model, score it on labels that it never saw, save it, and write its predictions to the graph."""
        from analytics.dataset.export import ExportOptions
        from analytics.models.device import on_device
        from analytics.training.fitting import TrainingOptions
        from analytics.training.predictions import train_on_graph

        options = TrainingOptions(model, list(relations) if relations else None, seed, device, batches)
        with self._analysing() as graph, on_device(device):
            chosen = scope(graph, accounts, without_feeds, f"{Predictions.KIND}:{task}")
            train_on_graph(graph, task, options, ExportOptions.of(text, scope=chosen), out)
            return Predictions.of_task(graph, task)

    def predict(self, model_folder: str | Path, *, device: str = "auto") -> Predictions:
        """Score this project's accounts with a model that was saved in any project."""
        from analytics.training.predictions import predict_on_graph

        with self._analysing() as graph:
            report = predict_on_graph(graph, model_folder, device)
            self._warn(report.warnings)
            return Predictions.of_task(graph, report.task)

    def add_predictions(self, probabilities: Any, *, task: str, model: str, unseen: Any = None) -> Predictions:
        """Make another model's probabilities the task's predictions.

        Give a DataFrame with ids and a column for each class, or an array or tensor in the order of the last
        `to_pyg`'s `ids` and `class_names`. The model is scored on the labels of the `unseen` accounts: a mask such as
        `test_mask`, "all", or whatever `accounts` takes. By default, those are assumed to be that `to_pyg`'s test set.
        """
        from analytics.training.outside import add_predictions

        with self._analysing() as graph:
            tested = self._test_sets.get(task, ())
            return add_predictions(graph, probabilities, task, model, unseen, tested, self._node_ids)

    def predictions(self, task: str) -> pd.DataFrame:
        """A row for each account that has a prediction, up to date: id, screen_name, prediction, confidence, label."""
        with self.graph() as graph:
            refresh.require_current(graph, Predictions.of_task(graph, task).key)
            return pd.DataFrame(graph.read(statement("accounts/predicted"), task=task))

    def explain(self, account: str, task: str) -> "Explanation":
        """The main reasons for an account's prediction."""
        from analytics.training.predictions import explain_on_graph

        with self.graph() as graph:
            return explain_on_graph(graph, task, account)

    def benchmark(
        self,
        task: str,
        models: Sequence[Any] | Mapping[str, Any] = ("default",),
        *,
        text: str | None = None,
        relations: Sequence[str] | None = None,
        accounts: Accounts = None,
        split: Ratio | None = None,
        protocol: str | None = None,
        labels: int | Sequence[int] = (),
        full: bool = False,
        seeds: int = 5,
        seed: int = 0,
        device: str = "auto",
        batches: str = "auto",
    ) -> pd.DataFrame:
        """Compare models on the same splits: a row for each, and for two baselines. A mapping names the rows.

        A model is one of our names, a scikit-learn classifier, or a PyG module or its class. With `labels`, the models
        train on only so many labels. With `full`, a module for `HeteroData` also gets the tweets, hashtags and URLs.
        """
        from analytics.dataset import read_export
        from analytics.dataset.export import ExportOptions, exported
        from analytics.evaluation import benchmark

        counts = [labels] if isinstance(labels, int) else labels
        how = benchmark.Protocol(protocol, relations, split, seed, seeds, batches=batches, labels=counts)
        with (
            self._analysing() as graph,
            exported(graph, ExportOptions.of(text, scope=scope(graph, accounts)), full=full) as folder,
        ):
            return benchmark.as_frame(benchmark.benchmark(read_export(folder), task, models, how, device))

    def study(self, name: str, task: str, *, out: str | Path | None = None, **options: Any) -> pd.DataFrame:
        """Run one of the papers' studies, and return its table. The options are `models`, `seeds` and `encoders`."""
        from analytics.studies import check_name
        from analytics.studies.on_graph import study_on_graph

        check_name(name)
        with self._analysing() as graph:
            result, _ = study_on_graph(graph, name, task, Path(out) if out else None, False, None, **options)
        return pd.DataFrame(result.rows)

    def audit(
        self,
        task: str,
        *,
        size: int | None = None,
        cluster: int | None = None,
        seed: int | None = None,
        new: bool = False,
    ) -> "Assessment":
        """Draw a random sample if the task has none, and estimate each class's share from its labels so far."""
        from analytics import audit

        with self.graph() as graph:
            return audit.assess(self._store, audit.latest_or_new(graph, task, size, cluster, seed, new)[0])

    def audit_sample(self, audit: "Assessment") -> list[str]:
        """The ids of an audit's accounts, in the order in which to label them."""
        (drawn,) = (each for each in audits.listed(self._store, audit.task) if each.id == audit.audit)
        return list(audits.sample(self._store, drawn))

    def agreement(self, task: str) -> "Agreement":
        """How far a task's annotators agree."""
        from analytics.labelling import agreement

        tasks.require(self._store, task)
        return agreement.report(self._store, task)

    def select(
        self, out: str | Path, *, keywords: Sequence[str] = (), keep_unfollowed: bool = False, **sampling: Any
    ) -> "Selection":
        """Write a list of accounts, which other methods take as `accounts`.

        To sample, give `seeds` or `hashtags`: each maps accounts or hashtags to their domains, which may be "". The
        other options of the sampling are `ordinary`, `depth`, `neighbours`, `strategy` and `seed`.
        """
        from analytics.labelling import selection

        with self._analysing() as graph:
            return selection.select(graph, out, selection.Sampling(**sampling), not keep_unfollowed, keywords)

    def edit_task(
        self,
        task: str,
        *,
        question: str | None = None,
        classes: Sequence[str] = (),
        rename: Mapping[str, str] | None = None,
        merge: Mapping[str, str] | None = None,
        separate: str | None = None,
    ) -> tasks.TaskDefinition:
        """Make a task, or change its question, add classes, rename or merge them, or undo a merge."""
        from analytics.labelling import task_editing

        return task_editing.edit(self._store, task, question, classes, rename, merge, separate)

    def delete_task(self, task: str) -> None:
        """Delete a task with its labels, audits and predictions. Only a backup brings them back."""
        with self.graph() as graph:
            editing.delete(graph, task)

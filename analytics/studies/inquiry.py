"""What a study is asked, and the runs of models that it has finished."""

import hashlib
import json
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from analytics.dataset import Dataset, Task
from analytics.evaluation.benchmark import check_models
from analytics.evaluation.metrics import Trial, summarise
from analytics.evaluation.splits import Split
from analytics.evaluation.trials import without_test_labels
from analytics.models import Setup, twibot
from analytics.models.device import choose_device
from analytics.models.registry import MODELS, expand
from analytics.models.simple import Majority
from cypher.output.progress import step
from cypher.project.files import write_private

SCORES = ("accuracy", "macro_f1", "mcc")


class Setting(NamedTuple):
    """One way to train. Its data is made only if some run is still to do."""

    name: str
    data: Callable[[], Dataset]
    split: Callable[[int], Split]  # by seed
    # Each test's name and rows, by seed, where those are not the split's test set; and their data, if that is another.
    tests: Callable[[int], dict[str, np.ndarray]] | None = None
    elsewhere: Callable[[], tuple[Dataset, Task]] | None = None


@dataclass
class Inquiry:
    data: Dataset
    task: Task
    out: Path
    models: Sequence[str] = ()  # none: the study's own choice
    seeds: int = 5
    device: str = "auto"
    encoders: Sequence[str] = ()
    other: Dataset | None = None  # to transfer to
    domains: pd.Series | None = None  # by id, in place of the export's
    cache: Path | None = None
    saving: Callable[[], AbstractContextManager[None]] = nullcontext  # is held while the result is written
    method: str = field(default="", init=False)  # which the study fills in

    DONE = "runs.json"

    def compare(self, settings: Iterable[Setting], usual_models: Sequence[str]) -> pd.DataFrame:
        """A row for each setting, test and model: the mean and spread of its scores. Each run is kept as it ends."""
        settings, models = list(settings), [*expand(self.models or usual_models), "majority"]
        check_models(models[:-1])
        kept, fingerprint, rows = self.out / self.DONE, self._fingerprint(), []
        done = json.loads(kept.read_text()) if kept.exists() else {}
        done = done if done.get("of") == fingerprint else {"of": fingerprint}
        with step("Studying", len(settings) * len(models) * self.seeds) as advance:
            for setting in settings:
                setting = setting._replace(
                    data=cache(setting.data), elsewhere=setting.elsewhere and cache(setting.elsewhere)
                )
                for model, seed in ((model, seed) for model in models for seed in range(self.seeds)):
                    if (key := json.dumps([setting.name, model, seed])) not in done:
                        done[key] = self._run(setting, model, seed)
                        write_private(kept, json.dumps(done))
                    rows += [{"setting": setting.name, "model": model} | each for each in done[key]]
                    advance(1)
        runs = pd.DataFrame(rows).groupby(["setting", "tested_on", "model"], sort=False)[list(SCORES)]
        table = runs.mean().join(runs.std().add_suffix("_std")).reset_index()
        return table if table["tested_on"].any() else table.drop(columns="tested_on")

    def _run(self, setting: Setting, name: str, seed: int) -> list[dict[str, Any]]:
        data, split = setting.data(), setting.split(seed)
        tested, task = setting.elsewhere() if setting.elsewhere else (data, self.task)
        tests = setting.tests(seed) if setting.tests else {"": split.test}
        if twibot.lacking(name, data, self.task) or twibot.lacking(name, tested, task):
            return [{"tested_on": test} | dict.fromkeys(SCORES, np.nan) for test in tests]
        model = Majority() if name == "majority" else MODELS[name](Setup(seed, str(choose_device(self.device))))
        model.fit(data, without_test_labels(self.task, split), split.train, split.val)
        probabilities = model.predict(tested)
        found = {test: summarise(task, [Trial(rows, probabilities[rows])]) for test, rows in tests.items() if len(rows)}
        return [{"tested_on": test} | {score: getattr(each, score) for score in SCORES} for test, each in found.items()]

    def _fingerprint(self) -> str:
        digest = hashlib.sha256(repr(self.domains is not None and self.domains.to_dict()).encode())
        for data in filter(None, (self.data, self.other)):
            task = self.task if data is self.data else data.task(self.task.name)
            edges = (array.astype(np.int64) for array in (data.edge_index, data.edge_type))  # as in their files
            for array in (data.x, data.extra, *edges, task.y, task.groups, task.given_split):
                digest.update(np.ascontiguousarray(array).tobytes())
            digest.update(repr((data.relations, data.users.get("domain", pd.Series()).tolist())).encode())
        return digest.hexdigest()

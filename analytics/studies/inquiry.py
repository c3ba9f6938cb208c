"""A study's inputs and options, and the loop that trains its models and can resume."""

import hashlib
import json
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from analytics.dataset import Dataset, Task
from analytics.evaluation.metrics import summarise
from analytics.evaluation.splits import Split
from analytics.evaluation.trials import predictions
from analytics.models import Setup, twibot
from analytics.models.device import choose_device
from analytics.models.registry import MODELS, check_models, expand
from analytics.models.simple import Majority
from cypher.output.progress import step
from cypher.project.files import write_private

SCORES = ("accuracy", "macro_f1", "mcc")


class Setting(NamedTuple):
    """One of the conditions that a study compares. Its data is built only if a run still needs it."""

    name: str
    data: Callable[[], Dataset]
    split: Callable[[int], Split]  # by seed
    # By seed, the rows of each named test set, if not the split's. `test_data` is their data, if not `data`.
    tests: Callable[[int], dict[str, np.ndarray]] | None = None
    test_data: Callable[[], tuple[Dataset, Task]] | None = None


@dataclass
class Inquiry:
    data: Dataset
    task: Task
    out: Path
    models: Sequence[str] = ()  # if empty, the study chooses
    seeds: int = 5
    device: str = "auto"
    encoders: Sequence[str] = ()
    other: Dataset | None = None  # to transfer to
    domains: pd.Series | None = None  # each id's domains, instead of the export's
    cache: Path | None = None
    saving: Callable[[], AbstractContextManager[None]] = nullcontext  # the context in which the result is written
    method: str = field(default="", init=False)  # a description, which the study fills in

    RUNS_FILE = "runs.json"

    def compare(self, settings: Iterable[Setting], default_models: Sequence[str]) -> pd.DataFrame:
        """A row of mean scores and deviations for each setting, test set and model. Each run is saved as it ends."""
        settings, models = list(settings), [*expand(self.models or default_models), "majority"]
        check_models(models[:-1])
        path, fingerprint, rows = self.out / self.RUNS_FILE, self._fingerprint(), []
        done = json.loads(path.read_text()) if path.exists() else {}
        done = done if done.get("of") == fingerprint else {"of": fingerprint}
        with step("Studying", len(settings) * len(models) * self.seeds) as advance:
            for setting in settings:
                test_data = setting.test_data and cache(setting.test_data)
                setting = setting._replace(data=cache(setting.data), test_data=test_data)
                for model, seed in product(models, range(self.seeds)):
                    if (key := json.dumps([setting.name, model, seed])) not in done:
                        done[key] = self._run(setting, model, seed)
                        write_private(path, json.dumps(done))
                    rows += [{"setting": setting.name, "model": model} | each for each in done[key]]
                    advance(1)
        runs = pd.DataFrame(rows).groupby(["setting", "tested_on", "model"], sort=False)[list(SCORES)]
        table = runs.mean().join(runs.std().add_suffix("_std")).reset_index()
        return table if table["tested_on"].any() else table.drop(columns="tested_on")

    def _run(self, setting: Setting, name: str, seed: int) -> list[dict[str, Any]]:
        data, split = setting.data(), setting.split(seed)
        tested, task = setting.test_data() if setting.test_data else (data, self.task)
        tests = setting.tests(seed) if setting.tests else {"": split.test}
        if twibot.lacking(name, data, self.task) or twibot.lacking(name, tested, task):
            return [{"tested_on": test} | dict.fromkeys(SCORES, np.nan) for test in tests]
        model = Majority() if name == "majority" else MODELS[name](Setup(seed, str(choose_device(self.device))))
        model.fit(data, self.task.only(split.train, split.val), split.train, split.val)
        answers = predictions(model, tested)
        found = {test: summarise(task, [answers.take(rows)]) for test, rows in tests.items() if len(rows)}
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

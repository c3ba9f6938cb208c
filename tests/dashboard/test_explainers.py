from contextlib import contextmanager
from types import SimpleNamespace

import pytest

from analytics.training import predictions
from dashboard import explainers


@pytest.mark.parametrize(("accounts", "kept"), [(1000, {"bot", "stance"}), (500_000, {"stance"})])
def test_only_one_large_model_stays_in_memory(accounts, kept, monkeypatch):
    held, read = set(), []

    @contextmanager
    def explaining(graph, task):
        held.add(task)
        read.append(task)
        yield task
        held.remove(task)

    monkeypatch.setattr(predictions, "explaining", explaining)
    for task in ("bot", "stance", "stance"):
        record = SimpleNamespace(task=task, id="1", sources={"data": "1"}, predicted=accounts)
        assert explainers.get(None, record) == task
    assert (held, read) == (kept, ["bot", "stance"])
    explainers._read.clear()

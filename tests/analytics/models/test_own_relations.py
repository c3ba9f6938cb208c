from dataclasses import replace

import numpy as np
import pytest

from analytics.dataset import read_export
from analytics.training import fitting, saved, scoring, wording
from cypher.errors import FlocklensError


def test_a_model_learns_from_a_relation_of_the_users_and_then_needs_it(exports, tmp_path):
    plain = read_export(exports / "profiles")
    task = plain.task("stance")
    rows = task.labelled[np.argsort(task.y[task.labelled], kind="stable")]
    edges = np.hstack([[rows[:-step], rows[step:]] for step in (1, 2, 3)]).astype(np.int32)  # mostly within a class
    names, count = (*plain.relations, "mine"), edges.shape[1]
    data = replace(plain, relations=names, manifest=replace(plain.manifest, relations=list(names)), edge_index=edges)
    data = replace(data, edge_type=np.full(count, 8, np.int8), edge_weight=np.ones(count, np.float32))

    card = fitting.train(data, "stance", tmp_path / "model")
    assert card.relations == ["mine"] and card.accuracy > 0.9
    model = saved.load(tmp_path / "model")
    cached, _ = scoring.build_cache(model, data)
    assert "mine" in wording.sentence("mine_out", True, 0.5)
    assert all(wording.sentence(name, True, 0.5) for name in cached.inputs.columns)
    with pytest.raises(FlocklensError, match="mine"):
        scoring.score(model, plain)

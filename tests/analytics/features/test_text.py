import json
import os
import shutil
import subprocess
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import torch
from scipy import sparse
from sklearn.metrics.pairwise import cosine_similarity

from analytics.features import text
from analytics.features.text import counting, lsa, make_encoder
from analytics.features.text.pretrained import load_model
from analytics.text.terms import terms_of
from cypher import workers
from cypher.errors import FlocklensError

WORDS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "dam", "fish", "jobs"]
COMMIT = "a" * 40
# Hugging Face reads its settings when it is imported, so this needs a process of its own.
ENCODE = """
import json, sys
import huggingface_hub.constants
from analytics.features.text.pretrained import load_model
from cypher.errors import FlocklensError
vectors = {}
for name in sys.argv[1:]:
    try:
        vectors[name] = load_model(name).encode("dam fish").tolist()
    except FlocklensError:
        pass
print(json.dumps(vectors))
"""


def test_a_run_of_accents_that_would_take_hours_to_normalise_at_once():
    assert terms_of("ＡＢ," + "\u0301\u0316" * 500_000 + ",ＣＤ")[::16_668] == ["ab", "cd"]


def posts_file(tmp_path, posts):
    pq.write_table(
        pa.table({"row": [row for row, _ in posts], "text": [words for _, words in posts]}), tmp_path / "posts"
    )
    return tmp_path / "posts"


@pytest.fixture(scope="module")
def small_model(tmp_path_factory):
    """A real BERT of one layer with random weights, so that no test downloads anything."""
    from transformers import BertConfig, BertModel, BertTokenizer

    folder = tmp_path_factory.mktemp("model")
    torch.manual_seed(0)
    model = BertModel(BertConfig(vocab_size=len(WORDS), hidden_size=8, num_hidden_layers=1, num_attention_heads=2))
    model.save_pretrained(folder)
    BertTokenizer(vocab={word: number for number, word in enumerate(WORDS)}).save_pretrained(folder)
    return str(folder), model.get_input_embeddings().weight.detach().numpy()


def test_terms():
    assert terms_of("#Dam,@Ann's😀") == ["#dam", "@ann", "s", "😀"]
    assert terms_of("https://www.News.example/a/b") == ["news.example"]
    assert terms_of("東京都に") == ["東京", "京都", "都に"]


def test_lsa_finds_topics_in_scripts_without_spaces_and_survives_saving(tmp_path):
    posts = posts_file(
        tmp_path, list(enumerate(["今日は東京の天気がいい", "明日の東京の天気は雨", "ฉันชอบกินข้าวผัด", "เขาชอบกินข้าวมัน"]))
    )
    encoder = make_encoder("lsa")
    vectors = encoder.fit(posts, 5)
    similar = cosine_similarity(vectors)
    assert min(similar[0, 1], similar[2, 3]) > 0.9 > 0.1 > abs(similar[0, 2])
    assert not vectors[4].any()
    encoder.save(tmp_path / "saved")
    again = make_encoder("lsa")
    again.load(tmp_path / "saved")
    assert np.allclose(again.encode(posts, 5), vectors, atol=1e-6)


def test_lsa_ties_the_forms_of_a_word(tmp_path):
    posts = posts_file(tmp_path, list(enumerate(["vacunas", "#vacunarse", "independencia", "independentista"])))
    assert np.allclose(
        cosine_similarity(make_encoder("lsa").fit(posts, 4)), np.kron(np.eye(2), np.ones((2, 2))), atol=0.01
    )


def test_term_vectors_are_those_of_the_plain_product():
    random = np.random.default_rng(0)
    matrix, grams = (sparse.csr_array(random.random(shape) < 0.3, dtype=np.float32) for shape in ((12, 30), (30, 50)))
    plain = grams @ lsa.directions(matrix @ grams, 4)
    assert np.allclose(abs(lsa.term_vectors(matrix, grams, 4)), abs(plain), atol=1e-3)


def test_a_sample_of_a_large_matrix_gives_its_directions(monkeypatch):
    random = np.random.default_rng(0)
    topics = np.kron(np.eye(3), np.ones(10))[np.sort(random.integers(3, size=3000))]
    matrix = sparse.csr_array((random.random(topics.shape) < 0.05 + 0.5 * topics).astype(np.float32))
    whole = lsa.directions(matrix, 3)
    monkeypatch.setattr(lsa, "MAX_ENTRIES", matrix.nnz // 5)
    cosines = np.linalg.svd(whole.T @ lsa.directions(matrix, 3), compute_uv=False)
    assert 0.98 < cosines.min() < 0.9999


def test_labse_static_is_the_idf_weighted_mean_of_the_token_table(tmp_path, small_model, monkeypatch):
    folder, table = small_model
    monkeypatch.setattr(text, "LABSE", folder)
    vectors = make_encoder("labse-static").fit(posts_file(tmp_path, [(0, "dam fish"), (0, "Fish"), (1, "dam")]), 3)
    rare = np.log(3 / 2) + 1
    assert np.allclose(vectors, [(table[5] + 2 * rare * table[6]) / (1 + 2 * rare), table[5], np.zeros(8)], atol=1e-6)


def test_labse_is_the_mean_of_the_embeddings_and_resumes_from_its_cache(tmp_path, small_model, monkeypatch):
    monkeypatch.setattr(text, "LABSE", small_model[0])
    encoder = make_encoder("labse", tmp_path / "cache")
    first = encoder.fit(posts_file(tmp_path, [(0, "dam fish"), (0, "jobs")]), 2)
    assert np.allclose(first, [encoder._model.encode(["dam fish", "jobs"]).mean(axis=0), np.zeros(8)], atol=1e-5)

    again, asked = make_encoder(small_model[0], tmp_path / "cache"), []
    encode = again._model.encode
    monkeypatch.setattr(
        again._model, "encode", lambda texts, **options: asked.append(texts) or encode(texts, **options)
    )
    second = again.fit(posts_file(tmp_path, [(0, "dam fish"), (0, "jobs"), (1, "dam")]), 2)
    assert asked[1:] == [["dam"]]
    assert np.array_equal(second[0], first[0])


@pytest.fixture
def hub():
    """A stand-in for Hugging Face that has no model. Yields its address, and the paths that it was asked for."""
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_error(404)

        do_HEAD = do_GET

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}", asked
        server.shutdown()


def test_only_a_model_that_is_not_wholly_downloaded_contacts_a_host(tmp_path, small_model, hub):
    model = load_model(small_model[0])
    model.save(whole := str(tmp_path / "whole"), create_model_card=False)

    def cached(name, without=""):
        folder = tmp_path / "hub" / f"models--{name.replace('/', '--')}"
        shutil.copytree(whole, folder / "snapshots" / COMMIT, ignore=shutil.ignore_patterns(*without.split()))
        (folder / "refs").mkdir()
        (folder / "refs" / "main").write_text(COMMIT)
        return folder

    cached("sentence-transformers/short")
    older = cached("whole/older", "*.safetensors")
    torch.save(model[0].auto_model.state_dict(), older / "snapshots" / COMMIT / "pytorch_model.bin")
    for plain in (cached("whole/plain", "modules.json"), cached("cut/words", "modules.json tokenizer* vocab*")):
        (plain / ".no_exist" / COMMIT).mkdir(parents=True)
        (plain / ".no_exist" / COMMIT / "modules.json").touch()
    for name, without in (("cut/weights", "*.safetensors"), ("cut/pooling", "1_*"), ("cut/layers", "modules.json")):
        cached(name, without)
    present = [whole, "sentence-transformers/short", "short", "whole/older", "whole/plain"]
    lacking = ["cut/words", "cut/weights", "cut/pooling", "cut/layers", "never/fetched"]

    address, asked = hub
    ours = ("HF_", "HUGGINGFACE_", "TRANSFORMERS_", "SENTENCE_TRANSFORMERS_", "DISABLE_SAFETENSORS_")
    environment = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
    environment |= {"HF_HOME": str(tmp_path), "HF_ENDPOINT": address, "NO_PROXY": "127.0.0.1"}
    line = [sys.executable, "-c", ENCODE, *present, *lacking]
    vectors = json.loads(subprocess.run(line, env=environment, stdout=subprocess.PIPE, check=True).stdout)
    assert np.allclose([vectors[name] for name in present], model.encode("dam fish"), atol=1e-5)
    assert [path for path in asked if not any(name in path for name in lacking)] == []
    assert [name for name in lacking if not any(name in path for path in asked)] == []


def test_a_folder_without_a_model_names_the_choices(tmp_path):
    with pytest.raises(FlocklensError, match="--text takes lsa"):
        make_encoder(str(tmp_path))


@pytest.mark.slow
def test_a_cluster_gives_the_same_vectors(tmp_path, small_model, scheduler, monkeypatch):
    monkeypatch.setattr(counting, "POSTS_PER_BATCH", 2)
    posts = posts_file(tmp_path, [(0, "dam fish"), (0, "jobs"), (1, "dam"), (2, "fish jobs"), (2, "dam")])
    for name in ("lsa", small_model[0]):
        with workers.on_cluster(scheduler.scheduler_address):
            there = make_encoder(name).fit(posts, 3)
        assert np.allclose(there, make_encoder(name).fit(posts, 3), atol=1e-5)

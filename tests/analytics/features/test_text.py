import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import torch
from scipy import sparse

from analytics.features import text
from analytics.features.text import counting, lsa, make_encoder
from analytics.features.text.counting import terms_of
from cypher import workers
from cypher.errors import FlocklensError

WORDS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "dam", "fish", "jobs"]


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
    similar = vectors @ vectors.T
    assert min(similar[0, 1], similar[2, 3]) > 0.9 > 0.1 > abs(similar[0, 2])
    assert not vectors[4].any()
    encoder.save(tmp_path / "saved")
    again = make_encoder("lsa")
    again.load(tmp_path / "saved")
    assert np.allclose(again.encode(posts, 5), vectors, atol=1e-6)


def test_a_sample_of_a_large_matrix_gives_its_directions(monkeypatch):
    random = np.random.default_rng(0)
    topics = np.kron(np.eye(3), np.ones(10))[np.sort(random.integers(3, size=3000))]
    matrix = sparse.csr_array((random.random(topics.shape) < 0.05 + 0.5 * topics).astype(np.float32))
    whole = lsa.directions(matrix, 3)
    monkeypatch.setattr(lsa, "MOST_ENTRIES", matrix.nnz // 5)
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


def test_a_folder_without_a_model_names_the_choices(tmp_path):
    with pytest.raises(FlocklensError, match="--text takes lsa"):
        make_encoder(str(tmp_path))


def test_a_cluster_gives_the_same_vectors(tmp_path, small_model, scheduler, monkeypatch):
    monkeypatch.setattr(counting, "POSTS_AT_ONCE", 2)
    posts = posts_file(tmp_path, [(0, "dam fish"), (0, "jobs"), (1, "dam"), (2, "fish jobs"), (2, "dam")])
    for name in ("lsa", small_model[0]):
        with workers.on_cluster(scheduler.scheduler_address):
            there = make_encoder(name).fit(posts, 3)
        assert np.allclose(there, make_encoder(name).fit(posts, 3), atol=1e-5)

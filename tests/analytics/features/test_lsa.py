import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from analytics.features.text.lsa import tf_idf


def test_rows_are_scaled_to_the_last_digit_as_scikit_learn_does():
    random = np.random.default_rng(0)
    counts = sparse.csr_array(random.poisson(0.3, (2500, 200)) * (np.c_[:2500] % 7 > 0), dtype=np.float32)
    idf, expected = random.uniform(1, 9, 200).astype(np.float32), counts.copy()
    expected.data = (np.log(counts.data) + 1) * idf[counts.indices]
    assert np.array_equal(tf_idf(counts, idf).data, normalize(expected).data)

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import sparse

from nrlflow.text.features import scaled_features


def scaled(values):
    return scaled_features(sparse.csr_array(values.astype(np.float32))).toarray()


@given(
    arrays(int, (9, 4), elements=st.sampled_from([0, 0, 0, 1, 1, 2, 7]), fill=st.nothing()),
    arrays(float, 4, elements=st.sampled_from([1e-20, 0.3, 1, 1e20])),
    arrays(float, 4, elements=st.sampled_from([0, -40, 1990])),
)
def test_units_and_offsets_do_not_matter(values, units, offsets):
    np.testing.assert_allclose(scaled((values + offsets) * units), scaled(values), atol=2e-3)


def test_words_are_weighed_by_their_rarity_and_constant_columns_vanish():
    words = np.array([[1, 1, 0, 5], [0, 1, 0, 5], [0, 1, 0, 5], [0, 0, 0, 5]])
    assert np.array_equal(scaled(words), (words * np.log([4, 4 / 3, 1, 1])).astype(np.float32))


def test_a_sparse_matrix_with_negative_entries_stays_sparse():
    assert np.count_nonzero(scaled(-np.eye(50))) == 50

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.preprocessing import StandardScaler

from lmbench.data.prepare.scaling import fit_scaler

pytestmark = pytest.mark.filterwarnings("error")


def test_ordinary_columns_are_standardised_as_by_scikit_learn():
    rng = np.random.default_rng(0)
    x = np.column_stack(
        [rng.normal(size=9000), 1.7e9 + rng.random(9000), rng.random(9000) < 0.2, np.ones(9000)]
    )
    x[rng.random(x.shape) < 0.1] = np.nan
    expected = np.nan_to_num(StandardScaler().fit_transform(x))
    assert_allclose(fit_scaler(x).transform(x), expected, atol=1e-5)


@pytest.mark.parametrize("wild", [1e4, -9999, 1e300])
@pytest.mark.parametrize(("n_rows", "n_wild"), [(40, 1), (1000, 1), (1000, 30), (20_000, 20)])
def test_wild_values_neither_squeeze_their_column_nor_swamp_their_rows(n_rows, n_wild, wild):
    x = np.random.default_rng(0).normal(size=(n_rows, 1))
    x[:n_wild] = wild
    scaled = fit_scaler(x).transform(x, "float32")
    assert scaled[n_wild:].std() > 0.6
    assert np.abs(scaled[n_wild:]).max() < np.abs(scaled[:n_wild]).min() < 20


def test_far_values_keep_their_order_and_rare_ones_their_column():
    x = np.zeros((1000, 3))
    x[:, 0] = np.random.default_rng(0).lognormal(sigma=2, size=1000)
    x[:3, 1], x[:, 2] = [1, 2, 3], np.nan
    scaled = fit_scaler(x).transform(x)
    assert (np.diff(scaled[x[:, 0].argsort(), 0]) > 0).all()
    assert scaled[3, 1] < scaled[0, 1] < scaled[1, 1] < scaled[2, 1]
    assert not scaled[:, 2].any()


@pytest.mark.parametrize("seed", range(5))
def test_a_weight_counts_as_that_many_rows(seed):
    rng = np.random.default_rng(seed)
    x, weights = rng.standard_cauchy((60, 4)), rng.integers(4, size=60)
    x[rng.random(x.shape) < 0.1] = np.nan
    weighted, repeated = fit_scaler(x, weights=weights), fit_scaler(x.repeat(weights, axis=0))
    assert_allclose(weighted.transform(x), repeated.transform(x), atol=1e-9)

"""Our quantiles, means and intervals against NumPy's and SciPy's."""

import json
import subprocess

import numpy as np
import pytest
from driver import BUILD
from scipy import stats

QUANTILES = [0.01, 0.25, 0.5, 0.95, 0.99]
SIZES = [*range(1, 401), 1000, 4097, 65_536, 1_000_000]


@pytest.fixture(scope="module")
def summaries():
    """Pairs of samples and our estimates: the mean, then each of QUANTILES."""
    random = np.random.default_rng(7)
    samples = [random.lognormal(size=n) for n in SIZES]
    samples += [random.integers(1, 5, size=n).astype(float) for n in (6, 11, 72, 500)]
    request = {"samples": [values.tolist() for values in samples], "quantiles": QUANTILES}
    program = BUILD / "tests" / "stats" / "summarise"
    output = subprocess.check_output([program], input=json.dumps(request), text=True)
    return list(zip(samples, json.loads(output), strict=True))


@pytest.mark.parametrize("p", QUANTILES)
def test_quantiles_and_their_intervals(summaries, p):
    for values, estimates in summaries:
        value, low, high = estimates[1 + QUANTILES.index(p)]
        assert value == pytest.approx(np.quantile(values, p), rel=1e-12)

        # Ranks 0 and n + 1 are the open ends.
        ranked = [None, *np.sort(values), None]
        below = stats.binom(len(values), p)
        expected_low = ranked[int(below.ppf(0.025))]
        expected_high = ranked[int(below.isf(0.025)) + 1]
        assert low == (expected_low and min(expected_low, value)), len(values)
        assert high == (expected_high and max(expected_high, value)), len(values)


def test_means_and_their_intervals(summaries):
    for values, estimates in summaries:
        value, low, high = estimates[0]
        assert value == pytest.approx(np.mean(values), rel=1e-12)
        if len(values) == 1:
            assert (low, high) == (None, None)
        else:
            margin = stats.t.ppf(0.975, len(values) - 1) * stats.sem(values)
            assert (value - low, high - value) == pytest.approx((margin, margin), rel=1e-7)

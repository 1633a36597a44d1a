import numpy as np
import pytest

from mudpath.backends import get_backend
from mudpath.stats.regression.cox import Cox, Survival
from mudpath.stats.regression.shuffles import shuffled_p
from tests.reference.collaboration import pick

KEY = 2**63 + 11


def partial_likelihood(terms, survival, coefficients):
    """Efron's, from its definition."""
    (times, events, strata), hazard, total = survival, np.exp(terms @ coefficients), 0
    for stratum, time in set(zip(strata[events], times[events], strict=True)):
        at_risk = (strata == stratum) & (times >= time)
        tied = hazard[at_risk & events & (times == time)]
        gone = np.arange(len(tied)) / len(tied) * tied.sum()
        total += np.log(tied).sum() - np.log(hazard[at_risk].sum() - gone).sum()
    return total


@pytest.mark.parametrize("covariates", [0, 2])
def test_cox_has_the_reference_likelihood_and_its_derivatives(backend, covariates):
    random = np.random.default_rng(covariates)
    survival = Survival(random.integers(0, 9, 30), random.random(30) < 0.7, np.arange(30) % 2)
    features, basis = random.normal(size=(67, 30)), random.normal(size=(30, covariates))
    at, cox = random.normal(size=(67, covariates + 1)), Cox(features, survival, basis, backend)
    height, gradient, information = cox(np.arange(67), at)
    steps = 1e-4 * np.eye(covariates + 1)
    for model in (0, 66):
        terms = np.column_stack([features[model], basis])

        def near(step, terms=terms, start=at[model]):
            return partial_likelihood(terms, survival, start + step)

        slopes = [(near(a) - near(-a)) / 2e-4 for a in steps]
        bends = [
            [near(a + b) - near(a - b) - near(b - a) + near(-a - b) for a in steps] for b in steps
        ]
        assert height[model] == pytest.approx(near(0), abs=1e-10)
        np.testing.assert_allclose(gradient[model], slopes, atol=1e-6)
        np.testing.assert_allclose(information[model], np.divide(bends, -4e-8), atol=1e-4)


def test_shuffles_follow_the_reference(backend):
    starts = np.repeat([0, 1, 8], [1, 7, 13]).astype(np.int32)
    found = backend.shuffled_tumours(backend.xp.asarray(starts), KEY, range(2**32 - 1, 2**32 + 66))
    for column in (0, 66):
        expected = list(range(21))
        for tumour, start in enumerate(starts.tolist()):
            other = start + pick(KEY, 2**32 - 1 + column, *divmod(tumour, 4), tumour - start + 1)
            expected[tumour], expected[other] = expected[other], tumour
        assert backend.to_host(found)[:, column].tolist() == expected


def test_p_is_the_same_on_every_backend(device):
    random = np.random.default_rng(0)
    arrays = random.normal(size=(4, 24)), random.normal(size=(24, 2)), np.resize([1.0, -1], (24, 1))
    found, expected = (
        shuffled_p(*arrays, np.arange(24) // 9, KEY, lambda _, b=b: b, tests=4, most=200)[0]
        for b in (device, get_backend("numpy"))
    )
    np.testing.assert_array_equal(found, expected)

import threading

import numpy as np
import pytest

from mudpath.backends import get_backend
from mudpath.backends.cuda import CudaBackend
from mudpath.backends.interface import smoothing
from mudpath.backends.interface.scoring import GeneSets, level_scale
from tests.emulator import Emulator
from tests.reference import scoring as reference


def ignore(done, total):
    pass


def levels_of(backend, expression, kernel):
    chosen = None
    if kernel != "none":
        chosen = (
            smoothing.poisson(expression.max()) if kernel == "poisson" else smoothing.gaussian()
        )
    return backend.to_host(backend.kernel_cdf(expression, chosen, ignore))


def cdf_of(backend, expression, kernel):
    tumours = expression.shape[1]
    scale = 1 if kernel == "none" else level_scale(tumours)
    return levels_of(backend, expression, kernel) / scale / tumours


def walked(backend, levels, sets):
    return backend.set_walk(backend.xp.asarray(levels), GeneSets.of(sets), ignore)


def random_sets(random, genes, sizes):
    return [random.permutation(genes)[:size] for size in sizes]


@pytest.mark.parametrize("kernel", ["gaussian", "none"])
@pytest.mark.parametrize("tumours", [3, 32, 65, 700])
def test_cdf_of_any_shape_of_gene(backend, kernel, tumours):
    random = np.random.default_rng(tumours)
    normal, first = random.normal(size=tumours), np.arange(tumours) == 0
    expression = np.array(
        [
            normal,
            1e6 + normal,
            1e-8 * normal,
            first,
            -1.0 * first + 1e-3 * normal,
            np.round(normal) + 5 * first,
            random.standard_cauchy(tumours),
            random.lognormal(0, 3, tumours),
            normal + 20 * (np.arange(tumours) % 2),
        ]
    )
    error = cdf_of(backend, expression, kernel) - reference.kernel_cdf(expression, kernel)
    assert np.abs(error).max() < 1e-11


@pytest.mark.parametrize("spread", ["as Poisson", "wide"])
def test_poisson_cdf_from_zeros_to_a_million(backend, spread):
    random = np.random.default_rng(0)
    means = np.geomspace(0.05, 1e6, 45)[:, None]
    if spread == "wide":
        means = means * random.lognormal(-2, 1, (45, 40))
    counts = np.maximum(0, np.round(random.normal(means, 3 * means**0.5, (45, 40))))
    error = cdf_of(backend, counts, "poisson") - reference.kernel_cdf(counts, "poisson")
    assert np.abs(error).max() < 1e-10


@pytest.mark.parametrize("kernel", ["gaussian", "poisson", "none"])
def test_equal_values_have_equal_levels(backend, kernel):
    random = np.random.default_rng(1)
    gene = random.integers(0, 12, 71) ** 2.0
    levels = levels_of(backend, np.array([gene, gene + 3, gene]), kernel)
    assert len(set(zip(gene, levels[0], strict=True))) == len(set(gene))
    assert np.array_equal(levels[0], levels[2])


@pytest.mark.parametrize("tumours", [31, 32, 127])
def test_genes_with_one_outlier_tie_exactly(backend, tumours):
    random = np.random.default_rng(2)
    expression = np.zeros((20, tumours)) + random.normal(size=(20, 1))
    expression[:, 7] += random.lognormal(0, 2, 20)
    sums = np.where(np.arange(tumours) == 7, tumours - 0.5, (tumours - 1) / 2)
    assert (levels_of(backend, expression, "gaussian") == sums * level_scale(tumours)).all()


@pytest.mark.parametrize(("genes", "tumours"), [(3, 1), (64, 65), (1101, 3)])
def test_walk_with_ties_and_sets_of_every_size(backend, genes, tumours):
    random = np.random.default_rng(genes)
    levels = random.integers(0, 40, (genes, tumours)) << 32
    sizes = [size for size in (2, 3, 4, 5, 7, 8, 9, 31, 32, 33, 100, 513) if size < genes]
    sets = random_sets(random, genes, [*sizes, genes - 1])
    expected = reference.set_walk(levels, sets)
    np.testing.assert_allclose(walked(backend, levels, sets), expected, rtol=0, atol=1e-12)


def test_walk_down_more_genes_than_a_bitset_or_sixteen_bits_hold(backend):
    random = np.random.default_rng(3)
    levels = random.integers(0, 2**38, (66_000, 1))
    order = np.argsort(-levels[:, 0])
    sets = [order[[31_743, 31_744, 65_535, 65_536]], order[-3:], order[:3], order[::9]]
    expected = reference.set_walk(levels, sets)
    np.testing.assert_allclose(walked(backend, levels, sets), expected, rtol=0, atol=1e-11)


@pytest.mark.parametrize(("genes", "tumours"), [(3, 1), (150, 19)])
def test_walk_area_with_ties(backend, genes, tumours):
    random = np.random.default_rng(genes)
    # Rounding gives both zeros, which are equal.
    expression = np.round(random.normal(size=(genes, tumours)) * np.geomspace(1, 300, tumours))
    sets = random_sets(random, genes, [size for size in (2, 5, 33, genes - 1) if size < genes])
    found = backend.walk_area(expression, GeneSets.of(sets), ignore)
    np.testing.assert_allclose(found, reference.walk_area(expression, sets), rtol=0, atol=1e-10)


def all_scores(backend, counts, sets, report=ignore):
    kernels = (smoothing.gaussian(), None)
    levels = [backend.kernel_cdf(counts, kernel, report) for kernel in kernels]
    walks = [backend.set_walk(each, sets, report) for each in levels]
    return np.array([*walks, backend.walk_area(counts, sets, report)])


def test_threads_and_memory_order_change_nothing():
    random = np.random.default_rng(4)
    counts = random.poisson(30, (1500, 130)).astype(float)
    sets = GeneSets.of(random_sets(random, 1500, random.integers(2, 60, 600)))
    expected = all_scores(get_backend("numpy", 1), counts, sets)
    found = all_scores(get_backend("numpy", 3), np.asfortranarray(counts), sets)
    assert np.array_equal(found, expected)


def test_a_gpu_short_of_memory_works_in_batches():
    random = np.random.default_rng(5)
    counts = np.asfortranarray(random.poisson(30, (100, 30)), float)
    sets = GeneSets.of(random_sets(random, 100, [3, 40]))
    gpu, reports = CudaBackend(Emulator()), []
    gpu.xp.memory.capacity = 150_000
    found = all_scores(gpu, counts, sets, lambda *progress: reports.append(progress))
    assert len(reports) > 20
    np.testing.assert_allclose(found, all_scores(get_backend("numpy"), counts, sets), atol=1e-12)


@pytest.mark.parametrize("kernel", [smoothing.gaussian(), None])
def test_other_work_is_done_once_on_the_callers_thread(backend, kernel):
    values, threads = np.random.default_rng(6).normal(size=(70, 9)), []
    levels = backend.kernel_cdf(
        values, kernel, ignore, meanwhile=lambda: threads.append(threading.current_thread())
    )
    assert threads == [threading.current_thread()]
    alone = backend.kernel_cdf(values, kernel, ignore)
    assert np.array_equal(backend.to_host(levels), backend.to_host(alone))


def test_a_failure_of_other_work_leaves_the_backend_usable():
    cpu, values = get_backend("numpy", 3), np.random.default_rng(7).normal(size=(5000, 40))
    with pytest.raises(ZeroDivisionError):
        cpu.kernel_cdf(values, smoothing.gaussian(), ignore, meanwhile=lambda: 1 / 0)
    expected = levels_of(get_backend("numpy", 1), values, "gaussian")
    assert np.array_equal(levels_of(cpu, values, "gaussian"), expected)


@pytest.mark.parametrize("seed", range(8))
def test_any_shape_layout_and_threads_give_the_formulas_cdf_and_walk(seed):
    random = np.random.default_rng(seed)
    genes, tumours = random.integers(9, 200), random.integers(3, 45)
    whole = np.array(random.lognormal(size=(genes, 2 * tumours)), order="CF"[seed % 2])
    values = whole[:, ::2] if seed < 4 else whole[:, :tumours]
    cpu = get_backend("numpy", int(random.integers(1, 5)))
    error = cdf_of(cpu, values, "gaussian") - reference.kernel_cdf(values, "gaussian")
    assert np.abs(error).max() < 1e-11
    assert values.flags.writeable
    levels = np.array(levels_of(cpu, values, "gaussian"), order="CF"[seed % 2])
    sets = random_sets(random, genes, random.integers(2, genes, 6))
    expected = reference.set_walk(levels, sets)
    np.testing.assert_allclose(walked(cpu, levels, sets), expected, rtol=0, atol=1e-12)

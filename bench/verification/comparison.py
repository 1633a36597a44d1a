"""`compare`'s p, q and intervals, where a confounder moves the outcome and every feature alike."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import pandas as pd
from scipy.special import expit

from bench.verification import outcomes
from mudpath.comparison.association import Tester
from mudpath.comparison.outcome import Outcome
from mudpath.machine import Machine
from mudpath.options.declaration import Options
from mudpath.stats.significance import benjamini_hochberg

FEATURES, MOVED, CARRIERS, SHUFFLES = 100, 10, 5, 4000
LOG_ODDS_RATIO, LOG_HAZARD_RATIO = 1.5, 0.7

Draw = Callable[[np.random.Generator, np.ndarray], Outcome]
"""An outcome, from the confounder."""


def _groups(shares: tuple[float, ...], random: np.random.Generator, z: np.ndarray) -> Outcome:
    latent = pd.Series(z + random.logistic(size=len(z))).rank(pct=True)
    values = pd.Series(np.searchsorted(np.cumsum(shares)[:-1], latent))
    shape = "two groups" if len(shares) == 2 else "groups"
    return Outcome(shape, "group", values, tuple("ABCD"[: len(shares)]))


def _number(random: np.random.Generator, z: np.ndarray) -> Outcome:
    return Outcome("number", "dose", pd.Series(z + random.lognormal(0, 1, len(z))))


def _survival(events: int, random: np.random.Generator, z: np.ndarray) -> Outcome:
    """Follow-up is as short as gives so many events, and times are coarse enough to tie."""
    death, follow_up = random.exponential(np.exp(-0.7 * z)), random.uniform(0.2, 1, len(z))
    follow_up *= np.sort(death / follow_up)[events - 1 : events + 1].mean()
    times = np.ceil(np.minimum(death, follow_up) / follow_up.max() * 200)
    return Outcome("survival", "time", pd.Series(times), events=pd.Series(death <= follow_up))


def _features(random: np.random.Generator, z: np.ndarray) -> dict[str, np.ndarray]:
    shape = FEATURES, len(z)
    skewed = (random.gamma(4, size=shape) - 4) / 2
    rates = random.uniform(-3.5, -0.5, (FEATURES, 1))
    rank = (z + random.logistic(size=shape)).argsort(axis=1).argsort(axis=1)
    return {
        "activity": 0.7 * z + skewed,
        "alterations": 1.0 * (random.random(shape) < expit(rates + z)),
        "five carriers": 1.0 * (rank >= len(z) - CARRIERS),
    }


def _tester(kind: str, seed: int) -> Tester:
    return Tester(kind != "activity", Machine(Options(backend="numpy", threads=1)), seed, SHUFFLES)


def _null(tumours: int, draw: Draw, seed: int) -> Iterator[outcomes.Outcome]:
    random = np.random.default_rng(seed)
    z = random.normal(size=tumours)
    outcome, covariates = draw(random, z), np.column_stack([z, random.random(tumours) < 0.5])
    for kind, features in _features(random, z).items():
        table = _tester(kind, seed)(features, outcome, covariates)
        yield outcomes.null_p(f"p, {kind}", table["p"])
        yield outcomes.null_p(f"p, {kind}", table["p"], 0.002)
        found = (benjamini_hochberg(table["p"]) <= 0.05).any()
        yield outcomes.false_finding(f"any q <= 0.05, {kind}", found, 0.05)
        if outcome.shape != "groups":
            none = kind != "activity" or outcome.shape == "survival"
            yield _covered(kind, table, none)


def _covered(kind: str, table: pd.DataFrame, truth: float) -> outcomes.Outcome:
    is_inside = (table["lower"] <= truth) & (truth <= table["upper"])
    return outcomes.coverage(f"95% interval, {kind}", is_inside, 0.95)


def _true_odds_ratios(seed: int) -> Iterator[outcomes.Outcome]:
    """A tenth of the alterations go with the group. The rare ones often separate it."""
    random = np.random.default_rng(seed)
    z = random.normal(size=300)
    outcome = _groups((0.4, 0.6), random, z)
    moved = np.arange(FEATURES) < MOVED
    effect = LOG_ODDS_RATIO * moved[:, None] * outcome.terms[:, 0]
    for kind, rate in (("alterations", -2.5), ("five carriers", -5.2)):
        features = 1.0 * (random.random(effect.shape) < expit(rate + z + effect))
        table = _tester(kind, seed)(features, outcome, z[:, None])
        found, is_true = benjamini_hochberg(table["p"]) <= 0.05, moved[table.index]
        false = ~is_true[found] if found.any() else False
        yield outcomes.false_finding(f"false share at q <= 0.05, {kind}", false, 0.05)
        yield outcomes.power(f"q <= 0.05, {kind}", found[is_true])
        yield _covered(kind, table[is_true], np.exp(LOG_ODDS_RATIO))


def _true_hazard_ratios(seed: int) -> Iterator[outcomes.Outcome]:
    random = np.random.default_rng(seed)
    z = random.normal(size=300)
    for kind, features in _features(random, z).items():
        tables = []
        for feature in features[:MOVED]:
            scaled = feature / feature.std(ddof=1) if kind == "activity" else feature
            outcome = _survival(45, random, z + LOG_HAZARD_RATIO / 0.7 * scaled)
            tables.append(_tester(kind, seed)(feature[None], outcome, z[:, None]))
        yield _covered(kind, pd.concat(tables), np.exp(LOG_HAZARD_RATIO))


SCENARIOS = {
    "90 tumours against 210": partial(_null, 300, partial(_groups, (0.7, 0.3))),
    "6 tumours against 94": partial(_null, 100, partial(_groups, (0.94, 0.06))),
    "12 tumours against 288": partial(_null, 300, partial(_groups, (0.96, 0.04))),
    "two groups of 15": partial(_null, 30, partial(_groups, (0.5, 0.5))),
    "four groups": partial(_null, 300, partial(_groups, (0.45, 0.3, 0.17, 0.08))),
    "a skewed number": partial(_null, 200, _number),
    "150 events in 300": partial(_null, 300, partial(_survival, 150)),
    "30 events in 300": partial(_null, 300, partial(_survival, 30)),
    "12 events in 200": partial(_null, 200, partial(_survival, 12)),
    "22 events in 36": partial(_null, 36, partial(_survival, 22)),
    "true odds ratios": _true_odds_ratios,
    "true hazard ratios": _true_hazard_ratios,
}

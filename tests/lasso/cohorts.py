"""Small simulated inputs with the awkward columns of real ones."""

import numpy as np


def cohort(seed, tumours, width, responses=2, folds=4):
    """Predictors (n, p), responses (n, R) and folds (1, n).

    Column 0 is mutated in one tumour, 1 repeats 2, and 3 differs from 4 in one tumour. Half are
    rare mutations; the rest is copy number, in which neighbours differ in a few tumours.
    """
    random = np.random.default_rng(seed)
    mutated = random.random((tumours, width // 2)) < random.uniform(0.02, 0.3, width // 2)
    mutated[random.integers(tumours, size=width // 2), np.arange(width // 2)] = True
    mutated[:, 0] = np.arange(tumours) == 1
    mutated[:, 1], mutated[:, 3] = mutated[:, 2], mutated[:, 4]
    mutated[0, 3] ^= True
    shape = tumours, width - width // 2
    jumps = random.normal(0, 0.3, shape) * (random.random(shape) < 0.08)
    copy_number = (random.normal(0, 0.3, (tumours, 1)) + jumps.cumsum(axis=1)).round(3)
    predictors = np.hstack([mutated, copy_number])
    causes = predictors[:, [2, 4, width // 2, -1]]
    effects = causes @ random.normal(0, 1.5, (4, responses))
    values = 3 + effects + random.normal(0, 0.7, (tumours, responses))
    return predictors, values, random.permutation(tumours)[None] % folds

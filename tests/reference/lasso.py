"""The lasso's definitions, written plainly."""

import numpy as np


def standardise(predictors, training):
    """All tumours' predictors on the `training` ones' scale, tilted; constant ones become 0."""
    varies = np.ptp(predictors[training], axis=0) > 0
    deviations = np.where(varies, predictors[training].std(axis=0), np.inf)
    tilt = 1 + 1e-6 * np.sqrt(np.arange(len(varies)) / (len(varies) - 1))
    return (predictors - predictors[training].mean(axis=0)) / (deviations * tilt)


def optimality_breach(columns, response, coefficients, penalty):
    """How far `coefficients` are from minimising RSS / 2n + penalty |b|_1, in gradient."""
    residuals = response - response.mean() - columns @ coefficients
    gradients = columns.T @ residuals / len(response)
    active = coefficients != 0
    return max(
        np.abs(gradients[active] - penalty * np.sign(coefficients[active])).max(initial=0),
        (np.abs(gradients[~active]) - penalty).max(initial=0),
    )


def lambdas_kept(errors, tumours):
    """The length of an error curve after early stopping."""
    for step, error in enumerate(errors):
        best = np.argmin(errors[: step + 1])
        if step - best >= 5 and tumours * (error - errors[best]) >= 15 * errors[best]:
            return step + 1
    return len(errors)

"""Finds the best weights for given rules: logistic regression or least squares, with a small ridge."""

from math import inf
from typing import NamedTuple

import numpy as np

from sqlfuzzy.scoring.fitting.design import Derivatives, Design, Fit
from sqlfuzzy.scoring.fitting.outcome import Array, Outcome

RIDGE_OF_CLASSES, RIDGE_OF_A_NUMBER = 0.6, 0.5
RIDGE_OF_INTERCEPTS = 1e-6  # only so that the system has one solution
MAX_STEPS = 30
MAX_CHANGE = 6.0  # of a weight in one step, in log-odds
SHARE_OF_LOSS = 1e-4  # a step that promises to gain less is the last


class Solution(NamedTuple):
    fit: Fit
    loss: float  # with the ridge


def ridges(outcome: Outcome, rule_count: int) -> Array:
    """How strongly the intercept and each rule's weight are drawn to 0."""
    return np.array([RIDGE_OF_INTERCEPTS, *[RIDGE_OF_A_NUMBER if outcome.scale else RIDGE_OF_CLASSES] * rule_count])


def solve(design: Design, start: Fit, tolerance: float = 0.001) -> Solution:
    """Newton's method, with one statement for each step. It stops when a step promises less than `tolerance`."""
    antecedents, weights = start
    ridge = ridges(design.outcome, len(antecedents))[:, None]
    best = Solution(start, inf)
    for _ in range(MAX_STEPS):
        found = design.derivatives(Fit(antecedents, weights), antecedents, across_scores=True)
        loss = found.loss + float((ridge * weights**2).sum()) / 2
        if loss > best.loss:  # the step went too far
            weights = (weights + best.fit.weights) / 2
            continue
        best = Solution(Fit(antecedents, weights), loss)
        step, gain = newton_step(found, weights, ridge)
        if design.outcome.scale or gain < tolerance + SHARE_OF_LOSS * loss:  # least squares needs one step
            return Solution(Fit(antecedents, weights + step), max(loss - gain, 0.0))
        weights = weights + step * min(1.0, MAX_CHANGE / np.abs(step).max())
    return best


def newton_step(found: Derivatives, weights: Array, ridge: Array) -> tuple[Array, float]:
    """The change of the weights that would be best if the loss were quadratic, and what it would then gain."""
    size, count = weights.shape
    blocks = [[found.curvatures[min(k, other), max(k, other)] for other in range(count)] for k in range(count)]
    hessian = np.block(blocks) + np.diag(np.tile(ridge.ravel(), count))
    slopes = (found.slopes - (ridge * weights).T).ravel()
    step = np.linalg.solve(hessian, slopes)
    return step.reshape(count, size).T, float(slopes @ step) / 2

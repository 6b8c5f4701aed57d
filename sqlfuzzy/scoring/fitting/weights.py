"""Finds the best weights for given rules: logistic regression or least squares, with a small ridge."""

from math import inf
from typing import NamedTuple

import numpy as np

from sqlfuzzy.scoring.fitting.design import Derivatives, Design, Fit
from sqlfuzzy.scoring.fitting.outcome import Array

RIDGE_OF_CLASSES = 0.6
RIDGE_OF_A_NUMBER = 2.5  # times the share of its variance that is unexplained, so that an exact fit is not shrunk
MIN_RIDGE = 1e-6  # only so that the system has one solution
MAX_STEPS = 30
MAX_CHANGE = 6.0  # of a weight in one step, in log-odds
SHARE_OF_LOSS = 1e-4  # a step that promises to gain less is the last


class Solution(NamedTuple):
    fit: Fit
    loss: float  # with the ridge
    ridge: float


def ridges(ridge: float, rule_count: int) -> Array:
    """How strongly the intercept and each rule's weight are drawn to 0."""
    return np.array([MIN_RIDGE, *[max(ridge, MIN_RIDGE)] * rule_count])


def solve(design: Design, start: Fit, tolerance: float = 0.001) -> Solution:
    """The best weights for the antecedents of `start`. `tolerance` is a gain in log-likelihood not worth a step."""
    return _least_squares(design, start) if design.outcome.scale else _logistic(design, start, tolerance)


def _least_squares(design: Design, start: Fit) -> Solution:
    """One statement is enough, as the loss is quadratic."""
    antecedents, weights = start
    found = design.derivatives(start, antecedents)
    plain = ridges(0.0, len(antecedents))
    slopes, curvatures = found.slopes[0], found.curvatures[0, 0]

    def loss_after(step: Array) -> float:
        change = step.ravel()
        return max(found.loss - float(slopes @ change - change @ curvatures @ change / 2), 0.0)

    without_rules = loss_after(design.outcome.start(len(antecedents)) - weights)
    unexplained = loss_after(_newton_step(found, weights, plain)[0]) / max(without_rules, 1e-300)
    ridge = RIDGE_OF_A_NUMBER * unexplained
    shrinking = ridges(ridge, len(antecedents))
    step, _ = _newton_step(found, weights, shrinking)
    return Solution(Fit(antecedents, weights + step), loss_after(step) + _penalty(weights + step, shrinking), ridge)


def _logistic(design: Design, start: Fit, tolerance: float) -> Solution:
    """Newton's method, with one statement for each step."""
    antecedents, weights = start
    shrinking = ridges(RIDGE_OF_CLASSES, len(antecedents))
    best = Solution(start, inf, RIDGE_OF_CLASSES)
    for _ in range(MAX_STEPS):
        found = design.derivatives(Fit(antecedents, weights), antecedents, across_scores=True)
        loss = found.loss + _penalty(weights, shrinking)
        if loss > best.loss:  # the step went too far
            weights = (weights + best.fit.weights) / 2
            continue
        best = Solution(Fit(antecedents, weights), loss, RIDGE_OF_CLASSES)
        step, gain = _newton_step(found, weights, shrinking)
        if gain < tolerance + SHARE_OF_LOSS * loss:
            return Solution(Fit(antecedents, weights + step), loss - gain, RIDGE_OF_CLASSES)
        weights = weights + step * min(1.0, MAX_CHANGE / np.abs(step).max())
    return best


def _penalty(weights: Array, shrinking: Array) -> float:
    return float((shrinking @ weights**2).sum()) / 2


def _newton_step(found: Derivatives, weights: Array, shrinking: Array) -> tuple[Array, float]:
    """The change of the weights that would be best if the loss were quadratic, and what it would then gain."""
    size, count = weights.shape
    blocks = [[found.curvatures[min(k, other), max(k, other)] for other in range(count)] for k in range(count)]
    hessian = np.block(blocks) + np.diag(np.tile(shrinking, count))
    slopes = (found.slopes - shrinking * weights.T).ravel()
    step = np.linalg.solve(hessian, slopes)
    return step.reshape(count, size).T, float(slopes @ step) / 2

"""Chooses among candidate rules, taking the loss to be quadratic around the current model. It needs no database."""

from collections.abc import Sequence

import numpy as np

from sqlfuzzy.scoring.fitting.design import Derivatives
from sqlfuzzy.scoring.fitting.outcome import Array

MIN_IMPROVEMENT = 0.01  # in log-likelihood, so that rounding decides nothing
DECIMALS = 4  # of a gain, so that twins tie on every engine


class Subsets:
    """What subsets of the features are worth, in log-likelihood and less their prices.

    A subset is a list of places among the features. The intercept, at 0, is in each without being listed.
    """

    def __init__(self, found: Derivatives, weights: Array, ridges: Array, prices: Array, dispersion: float) -> None:
        count, size = found.slopes.shape
        # The scores of several classes move against each other, which their own curvatures leave out.
        coupling = count / (count - 1) if count > 1 else 1.0
        curvatures = coupling * np.array([found.curvatures[k, k] for k in range(count)])
        padded = np.vstack([weights, np.zeros((size - len(weights), count))])
        self._matrices = (curvatures + np.diag(ridges)) / dispersion
        self._targets = (found.slopes + np.einsum("kab,bk->ka", curvatures, padded)) / dispersion
        self._prices = prices

    def weights(self, subset: Sequence[int]) -> Array:
        """The best weights for a subset."""
        places = [0, *subset]
        solved = np.linalg.solve(self._matrices[:, places][:, :, places], self._targets[:, places, None])
        return np.asarray(solved[:, :, 0].T, dtype=np.float64)

    def worth(self, subset: Sequence[int]) -> float:
        explained = (self.weights(subset).T * self._targets[:, [0, *subset]]).sum() / 2
        return float(explained - self._prices[list(subset)].sum())

    def gains(self, subset: Sequence[int]) -> Array:
        """What each feature would add to the worth of a subset."""
        places = [0, *subset]
        across = self._matrices[:, places]
        solved = np.linalg.solve(across[:, :, places], across)
        slopes = self._targets - np.einsum("ksa,ks->ka", solved, self._targets[:, places])
        own = np.einsum("kaa->ka", self._matrices)
        curvatures = np.maximum(own - (solved * across).sum(axis=1), 1e-9 * own)
        gains: Array = np.round((slopes**2 / curvatures).sum(axis=0) / 2 - self._prices, DECIMALS)
        gains[places] = -np.inf
        return gains

    def promising(self, subset: Sequence[int], count: int, *, has_room: bool) -> list[int]:
        """The features that would do most: in turn one to add, and one to put in the place of each member."""
        rankings = [np.argsort(-self.gains(_without(subset, member)), kind="stable") for member in subset]
        additions = np.argsort(-self.gains(subset), kind="stable").tolist()
        replacements = [int(ranking[rank]) for rank in range(min(4, len(additions))) for ranking in rankings]
        new = [place for place in dict.fromkeys(replacements) if place and place not in subset]
        chosen = new[: count // 2 if has_room else 2 * count // 3]
        chosen += [place for place in additions if place and place not in subset and place not in chosen]
        return chosen[:count]

    def grown(self, subset: Sequence[int], max_size: int) -> list[int]:
        """The subset with the best features added one by one, for as long as they pay."""
        subset = list(subset)
        while len(subset) < max_size:
            gains = self.gains(subset)
            if gains.max() < MIN_IMPROVEMENT:
                break
            subset.append(int(gains.argmax()))
        return subset

    def improved(self, subset: Sequence[int], max_size: int) -> list[int]:
        """The subset after adding, replacing and dropping members until no such move helps."""
        subset = self.grown(subset, max_size)
        while subset:
            moves = [self.grown(_without(subset, member), len(subset)) for member in subset]
            best = max(moves, key=lambda move: round(self.worth(move), DECIMALS))
            if self.worth(best) < self.worth(subset) + MIN_IMPROVEMENT:
                break
            subset = self.grown(best, max_size)
        return subset


def _without(subset: Sequence[int], member: int) -> list[int]:
    return [each for each in subset if each != member]

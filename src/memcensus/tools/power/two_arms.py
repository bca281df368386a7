"""A plain trial that is looked at once: a two-sided test at 5%, with a power of 80%."""

import math
from typing import NamedTuple

from scipy.optimize import brentq
from statsmodels.stats.power import normal_sample_size_one_tail
from statsmodels.stats.proportion import samplesize_proportions_2indep_onetail

from memcensus.tools.power.traffic import Baseline

_ALPHA, _POWER = 0.05, 0.8
# Below this the normal approximation is too hopeful.
_SMALLEST_ARM = 10


class Trial(NamedTuple):
    baseline: Baseline
    treatment_share: float
    is_rise: bool

    def _treated(self, effect: float) -> float:
        controls_each = 1 / self.treatment_share - 1
        if self.baseline.is_yes_or_no:
            change, before = effect if self.is_rise else -effect, self.baseline.mean
            size = samplesize_proportions_2indep_onetail(
                change, before, _POWER, controls_each, _ALPHA
            )
        else:
            spread = math.sqrt(self.baseline.variance * (1 + 1 / controls_each))
            size = normal_sample_size_one_tail(effect, _POWER, _ALPHA / 2, spread, spread)
        return float(size)

    @property
    def largest_effect(self) -> float:
        if not self.baseline.is_yes_or_no or self.baseline.mean is None:
            return 10 * math.sqrt(self.baseline.variance)
        return 1 - self.baseline.mean if self.is_rise else self.baseline.mean

    def arms(self, effect: float) -> tuple[int, int]:
        """The units needed in treatment, and in control."""
        shares = self.treatment_share, 1 - self.treatment_share
        units = max(self._treated(effect) / shares[0], _SMALLEST_ARM / min(shares))
        return math.ceil(units * shares[0]), math.ceil(units * shares[1])

    def detectable(self, units: float) -> float | None:
        """The smallest effect that so many units in all would show, if there is one."""
        treated, largest = units * self.treatment_share, self.largest_effect * (1 - 1e-9)
        if min(treated, units - treated) < _SMALLEST_ARM or self._treated(largest) > treated:
            return None
        least = largest * 1e-12
        return float(brentq(lambda x: self._treated(x) - treated, least, largest, xtol=least))

"""The binomial tail. SciPy has it, but takes longer to import than a whole canary run may."""

from math import exp, lgamma, log


def at_least(hits: int, trials: int, chance: float) -> float:
    if chance >= 1 or hits <= 0:
        return 1.0
    if chance <= 0:
        return 0.0
    return sum(
        exp(
            lgamma(trials + 1)
            - lgamma(each + 1)
            - lgamma(trials - each + 1)
            + each * log(chance)
            + (trials - each) * log(1 - chance)
        )
        for each in range(hits, trials + 1)
    )

"""Values to count, from evenly spread to all alike."""

import numpy as np
from labdata import Arrays, Case


def inputs(case: Case) -> Arrays:
    if case.spread == "same":
        return {"values": np.full(case.n, case.bins - 1, np.uint16)}
    if case.spread == "skewed":
        return {"values": case.rng.zipf(1.5, case.n) % case.bins}
    values = case.rng.integers(0, case.bins, case.n, np.uint16)
    if case.spread == "runs":
        values = values[np.cumsum(case.rng.random(case.n) < 0.02) % case.n]
    values[-1] = case.bins - 1  # The last bin is the easiest to forget.
    return {"values": values}


def golden(case: Case, inputs: Arrays) -> Arrays:
    return {"counts": np.bincount(inputs["values"], minlength=case.bins)}

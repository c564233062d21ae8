"""Arrays to sum."""

import math

import numpy as np
from labdata import Arrays, Case

# Below 2^24 a float holds every whole number, so no order of summation rounds.
LARGEST_EXPECTED_SUM = 0.9 * 2**24


def inputs(case: Case) -> Arrays:
    if case.values == "reals":
        return {"data": case.rng.normal(0.25, 1, case.len)}

    # Zeros would hide a dropped element, so there are only as many as the sum needs.
    digits = case.rng.integers(1, 10, case.len, dtype=np.uint8)
    kept = LARGEST_EXPECTED_SUM / (5 * case.len)
    if kept < 1:
        digits[1:-1] *= case.rng.random(case.len - 2, dtype=np.float32) < kept
    return {"data": digits}


def golden(case: Case, inputs: Arrays) -> Arrays:
    data = inputs["data"]
    total = math.fsum(data) if case.values == "reals" else data.sum(dtype=np.int64)
    return {"data": np.array([total])}

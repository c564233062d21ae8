"""Rows of scores, among them those that defeat a careless softmax."""

import numpy as np
import scipy.special
from labdata import Arrays, Case

LIMIT = 10_000


def inputs(case: Case) -> Arrays:
    scores = case.rng.standard_normal(case.shape("in")) * case.scale + case.offset
    if case.values == "rising":
        scores += np.linspace(-60, 60, case.cols)
    if case.values == "spikes":
        # A maximum that misses any one column overflows, and the two ends are the likeliest.
        columns = case.rng.integers(0, case.cols, case.rows)
        columns[:2] = 0, case.cols - 1
        scores[np.arange(case.rows), columns] += 120
    return {"in": np.clip(scores, -LIMIT, LIMIT)}


def golden(case: Case, inputs: Arrays) -> Arrays:
    return {"out": scipy.special.softmax(inputs["in"].astype(np.float64), axis=1)}

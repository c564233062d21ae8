"""Pairs of matrices to multiply."""

import numpy as np
from labdata import Arrays, Case


def inputs(case: Case) -> Arrays:
    if case.values == "whole":
        # No term is zero, so each one counts, and no sum reaches 2^24, so none rounds.
        return {name: case.rng.choice([-4, -3, -2, 2, 3, 5], case.shape(name)) for name in "ab"}
    return {name: case.rng.standard_normal(case.shape(name)) for name in "ab"}


def golden(case: Case, inputs: Arrays) -> Arrays:
    return {"c": inputs["a"].astype(np.float64) @ inputs["b"].astype(np.float64)}

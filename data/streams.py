"""A polynomial's coefficients, and the points at which to evaluate it."""

import numpy as np
from labdata import Arrays, Case


def inputs(case: Case) -> Arrays:
    signs = case.rng.choice([-1, 1], case.degree + 1)
    if case.values == "whole":
        # Powers of two are exact by any method.
        sizes = case.rng.integers(1, 10, case.degree + 1)
        return {"coefficients": signs * sizes, "x": case.rng.choice([-4, -2, -1, 2, 4], case.n)}
    # Points on both sides of 1 let the first term and the last one each decide some results.
    sizes = case.rng.uniform(0.5, 1, case.degree + 1)
    return {"coefficients": signs * sizes, "x": case.rng.uniform(-1.25, 1.25, case.n)}


def golden(case: Case, inputs: Arrays) -> Arrays:
    x = inputs["x"].astype(np.float64)
    return {"y": np.polynomial.polynomial.polyval(x, inputs["coefficients"].astype(np.float64))}

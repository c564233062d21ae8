"""Inputs for each case, and golden outputs that owe nothing to reference.cpp."""

import numpy as np
from labdata import Arrays, Case


def inputs(case: Case) -> Arrays:
    if case.values == "whole":
        x, y = case.rng.integers(1, 100, (2, case.n))
        return {"x": x, "y": y}
    return {"x": case.rng.normal(size=case.n), "y": case.rng.normal(size=case.n)}


def golden(case: Case, inputs: Arrays) -> Arrays:
    a = float(np.float32(case.a))  # as the function receives it
    return {"y": a * inputs["x"].astype(np.float64) + inputs["y"]}

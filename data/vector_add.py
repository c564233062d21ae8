"""Two vectors to add."""

import numpy as np
from labdata import Arrays, Case


def inputs(case: Case) -> Arrays:
    if case.values == "counting":
        count = np.arange(1, case.n + 1)
        return {"a": count, "b": 1000 * count}
    a, b = case.rng.uniform(-100, 100, (2, case.n))
    return {"a": a, "b": b}


def golden(case: Case, inputs: Arrays) -> Arrays:
    return {"sum": inputs["a"] + inputs["b"]}

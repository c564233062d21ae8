"""Matrices to transpose."""

import numpy as np
from labdata import Arrays, Case


def inputs(case: Case) -> Arrays:
    if case.values == "random":
        return {"in": case.rng.standard_normal(case.shape("in"), dtype=np.float32)}

    # A misplaced value tells where it came from. The half keeps zero out.
    rows, cols = np.indices(case.shape("in"))
    return {"in": 1000 * rows + cols + 0.5}


def golden(case: Case, inputs: Arrays) -> Arrays:
    return {"out": inputs["in"].T}

"""Images and filters. No filter is symmetric, so a flipped or transposed one shows."""

import numpy as np
import scipy.ndimage
from labdata import Arrays, Case


def inputs(case: Case) -> Arrays:
    if case.values == "whole":
        taps = (2 * case.radius + 1) ** 2
        return {
            "in": case.rng.integers(1, 10, case.shape("in")),
            "filter": case.rng.permutation(taps).reshape(case.shape("filter")) + 1,
        }
    return {name: case.rng.standard_normal(case.shape(name)) for name in ("in", "filter")}


def golden(case: Case, inputs: Arrays) -> Arrays:
    image = inputs["in"].astype(np.float64)
    return {"out": scipy.ndimage.correlate(image, inputs["filter"], mode="constant")}

"""Points at which to evaluate Student's t density, and SciPy's values there."""

import numpy as np
import scipy.stats
from labdata import Arrays, Case


def inputs(case: Case) -> Arrays:
    if case.values == "unit":
        return {"x": case.rng.random(case.n, dtype=np.float32)}
    if case.values == "tails":
        x = case.rng.choice([-1, 1], case.n) * 10 ** case.rng.uniform(-6, 15, case.n)
        x[:5] = [0, 1e-30, -1e-30, 1e15, -1e15]
        return {"x": x}
    # Out to 13, where the normal density is about to leave the range of a float.
    return {"x": case.rng.uniform(-13, 13, case.n)}


def golden(case: Case, inputs: Arrays) -> Arrays:
    nu = float(np.float32(case.nu))
    return {"pdf": scipy.stats.t.pdf(inputs["x"].astype(np.float64), nu)}

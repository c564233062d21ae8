"""Keys and values. The values are in no order, so they cannot be used to break ties."""

import numpy as np
from labdata import Array, Arrays, Case


def words(case: Case, count: int) -> Array:
    return case.rng.integers(0, 2**32, count, np.uint32)


def keys_of(case: Case) -> Array:
    match case.kind:
        case "random":
            return words(case, case.n)
        case "falling":
            return np.sort(words(case, case.n))[::-1]
        case "one-digit":
            pool = np.arange(16)
        case "repeats":
            pool = words(case, case.n // 20)
        case "extremes":
            pool = np.array([0, 1, 2**31 - 1, 2**31, 2**32 - 2, 2**32 - 1])
        case "equal":
            pool = words(case, 1)
        case "one-bit-apart":
            pool = words(case, 1) ^ np.append(2 ** np.arange(32), 0)
        case _:
            raise ValueError(f"no keys of the kind {case.kind!r}")
    return case.rng.permutation(np.resize(pool, case.n))


def inputs(case: Case) -> Arrays:
    # First places as values make the first cases easy to read.
    values = np.arange(case.n) if case.kind == "one-digit" else words(case, case.n)
    return {"keys": keys_of(case), "values": values}


def golden(case: Case, inputs: Arrays) -> Arrays:
    order = np.argsort(inputs["keys"], kind="stable")
    return {name: array[order] for name, array in inputs.items()}

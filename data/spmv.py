"""Sparse matrices in CSR form, and vectors to multiply them by."""

import numpy as np
import scipy.sparse
from labdata import Array, Arrays, Case


def row_lengths(case: Case) -> Array:
    """They add up to `nonzeros`, and none is over `cols`."""
    weights = np.ones(case.rows)
    if case.lengths == "skewed":
        weights[case.rng.choice(case.rows, case.rows // 32, replace=False)] = 30
    if case.lengths == "gaps":
        weights[case.rng.random(case.rows) < 0.7] = 0
        weights[[0, -1]] = 0

    lengths = np.zeros(case.rows, np.int64)
    while missing := case.nonzeros - lengths.sum():
        weights[lengths == case.cols] = 0
        drawn = case.rng.multinomial(missing, weights / weights.sum())
        lengths = np.minimum(lengths + drawn, case.cols)
    return lengths


def columns_of(case: Case, lengths: Array, starts: Array) -> Array:
    """A row's columns lie in a band, as a mesh's do: one from each equal part of it."""
    bands = np.minimum(2 * lengths, case.cols)
    lefts = case.rng.integers(0, case.cols - bands + 1)
    row = np.repeat(np.arange(case.rows), lengths)
    part = np.arange(case.nonzeros) - starts[row]
    band, length = bands[row], lengths[row]
    within = case.rng.integers(part * band // length, (part + 1) * band // length)
    return np.asarray(lefts[row] + within)


def numbers(case: Case, count: int) -> Array:
    if case.numbers == "whole":
        return case.rng.choice([-3, -2, -1, 1, 2, 4], int(count))
    return case.rng.standard_normal(count)


def inputs(case: Case) -> Arrays:
    lengths = row_lengths(case)
    starts = np.cumulative_sum(lengths, include_initial=True)
    return {
        "rowStarts": starts,
        "columns": columns_of(case, lengths, starts),
        "values": numbers(case, case.nonzeros),
        "x": numbers(case, case.cols),
    }


def golden(case: Case, inputs: Arrays) -> Arrays:
    entries = (inputs["values"].astype(np.float64), inputs["columns"], inputs["rowStarts"])
    return {"y": scipy.sparse.csr_array(entries, (case.rows, case.cols)) @ inputs["x"]}

"""Grids for the seven-point stencil, indexed [z, y, x], with values of at most 1 unless whole."""

import numpy as np
from labdata import Arrays, Case


def inputs(case: Case) -> Arrays:
    if case.values == "whole":
        # The cases take so few steps that every value stays below 2^24.
        return {"in": case.rng.integers(1, 10, case.shape("in"))}
    return {"in": case.rng.random(case.shape("in"))}


def golden(case: Case, inputs: Arrays) -> Arrays:
    c0, c1 = float(np.float32(case.c0)), float(np.float32(case.c1))
    grid = inputs["in"].astype(np.float64)
    inner = slice(1, -1)
    for _ in range(case.steps):
        along_z = grid[2:, inner, inner] + grid[:-2, inner, inner]
        along_y = grid[inner, 2:, inner] + grid[inner, :-2, inner]
        along_x = grid[inner, inner, 2:] + grid[inner, inner, :-2]
        interior = grid[inner, inner, inner]
        interior[...] = c1 * (along_z + along_y + along_x) - c0 * interior
    return {"out": grid}

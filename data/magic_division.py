"""Dividends for magic-number division, chosen so that a multiplier that is slightly off shows."""

import numpy as np
from labdata import Arrays, Case


def dividend_range(case: Case) -> tuple[int, int]:
    if case.entry == "divideUnsigned":
        return 0, 2**32 - 1
    return -(2**31) + (case.divisor == -1), 2**31 - 1


def hardest(divisor: int, lowest: int, highest: int) -> list[int]:
    """A multiplier's error grows with the dividend, and first shows beside a multiple."""
    step = abs(divisor)
    centres = [0, step, 2**31, highest, highest // step * step]
    if lowest < 0:
        centres += [-step, lowest, -(-lowest // step * step)]
    beside = {centre + offset for centre in centres for offset in (-1, 0, 1)}
    return sorted(value for value in beside if lowest <= value <= highest)


def inputs(case: Case) -> Arrays:
    lowest, highest = dividend_range(case)
    if case.values == "small":
        sizes = case.rng.integers(20, 1000, case.n)
        return {"dividends": sizes if lowest == 0 else sizes * case.rng.choice([-1, 1], case.n)}

    dividends = case.rng.integers(lowest, highest, case.n, endpoint=True)
    chosen = hardest(int(case.divisor), lowest, highest)
    dividends[case.rng.choice(case.n, len(chosen), replace=False)] = chosen
    return {"dividends": dividends}


def golden(case: Case, inputs: Arrays) -> Arrays:
    dividends = inputs["dividends"].astype(np.int64)
    divisor = int(case.divisor)
    # NumPy rounds a quotient down, and C++ toward zero.
    signs = np.sign(dividends) * np.sign(divisor)
    return {"quotients": signs * (np.abs(dividends) // abs(divisor))}

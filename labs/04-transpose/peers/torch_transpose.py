"""PyTorch's transpose."""

from typing import Any


def run(source: Any, out: Any, rows: int, cols: int) -> None:
    out(cols, rows).copy_(source(rows, cols).t())

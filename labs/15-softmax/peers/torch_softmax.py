"""PyTorch's softmax."""

from typing import Any

import torch


def run(source: Any, out: Any, rows: int, cols: int) -> None:
    torch.softmax(source(rows, cols), dim=1, out=out(rows, cols))

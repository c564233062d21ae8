"""PyTorch's fused attention, in single precision. It has no `out`, so the result is copied."""

from typing import Any

import torch


def run(q: Any, k: Any, v: Any, out: Any, heads: int, m: int, n: int) -> None:
    inputs = q(1, heads, m, 32), k(1, heads, n, 32), v(1, heads, n, 32)
    out(1, heads, m, 32).copy_(torch.nn.functional.scaled_dot_product_attention(*inputs))

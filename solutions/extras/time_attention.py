"""Times the tuned attention beside PyTorch's kernels, in both precisions that it has.

PyTorch's flash attention takes no floats, so the lab's own benchmark cannot include it.
The argument is attention.cu, built as a shared library.
"""

import ctypes
import functools
import sys
from typing import Any

import torch
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.functional import scaled_dot_product_attention
from triton.testing import do_bench

SIZES = ((24, 1001), (32, 4096), (33, 8192))  # Heads, and the queries and keys of each.


def error_of(out: Any, inputs: list[Any]) -> float:
    """The first head's relative error, against double precision."""
    exact = scaled_dot_product_attention(*(each[:, :1].double() for each in inputs))
    return float((out[:, :1] - exact).norm() / exact.norm())


def compare(function: Any, dtype: Any, backend: Any, heads: int, n: int) -> None:
    inputs = [torch.randn(1, heads, n, 32, dtype=dtype, device="cuda") for _ in range(3)]
    out = torch.empty_like(inputs[0])
    pointers = [ctypes.c_void_p(each.data_ptr()) for each in (*inputs, out)]
    ours = do_bench(functools.partial(function, *pointers, heads, n), return_mode="median")
    with sdpa_kernel(backend):
        peer = functools.partial(scaled_dot_product_attention, *inputs)
        theirs, their_out = do_bench(peer, return_mode="median"), peer()
    print(
        f"| attention, {dtype}, {heads}x{n}x{n} | {ours:.3g}, error {error_of(out, inputs):.0e} "
        f"| {backend.name} {theirs:.3g} ({theirs / ours:.2f}x), "
        f"error {error_of(their_out, inputs):.0e} |"
    )


def main() -> None:
    library = ctypes.CDLL(sys.argv[1])
    for size in SIZES:
        compare(library.attendBfloat16, torch.bfloat16, SDPBackend.FLASH_ATTENTION, *size)
    compare(library.attendFloats, torch.float32, SDPBackend.EFFICIENT_ATTENTION, *SIZES[-1])


main()

#!/usr/bin/env python3
"""Times `run` in ./peer.py with the runner that times every other program, loaded as ./runner.so.

The arguments are the call sheet, and then PLACE:TYPE for each parameter of the entry function.
"""

import ctypes
import functools
import os
import runpy
import sys
import traceback
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

import numpy as np
import torch

Callback = ctypes.CFUNCTYPE(None, ctypes.POINTER(ctypes.c_void_p))


@dataclass(frozen=True)
class Parameter:
    place: str
    element: Any  # a ctypes type

    def read(self, address: int) -> Any:
        """A scalar's value, or a function from a buffer's shape to a tensor over its memory."""
        if self.place == "scalar":
            return self.element.from_address(address).value
        return functools.partial(tensor_at, self, ctypes.c_void_p.from_address(address).value)


@functools.cache
def tensor_at(parameter: Parameter, pointer: int, *shape: int) -> Any:
    layout = {
        "data": (pointer, False),
        "shape": shape,
        "typestr": np.dtype(parameter.element).str,
        "version": 3,
    }
    if parameter.place == "host":
        return torch.from_numpy(np.asarray(SimpleNamespace(__array_interface__=layout)))
    return torch.as_tensor(SimpleNamespace(__cuda_array_interface__=layout), device="cuda")


def main() -> None:
    run = runpy.run_path("peer.py")["run"]
    parameters = [
        Parameter(place, np.ctypeslib.as_ctypes_type(np.dtype(element)))
        for place, element in (word.split(":") for word in sys.argv[2:])
    ]

    def call(addresses: Any) -> None:
        try:
            run(*(each.read(addresses[index]) for index, each in enumerate(parameters)))
        except Exception:  # ctypes would print it and go on.
            traceback.print_exc()
            os._exit(1)

    torch.backends.cudnn.allow_tf32 = False
    runner = ctypes.CDLL("./runner.so")
    callback = Callback(call)
    ctypes.c_void_p.in_dll(runner, "gpulabCallback").value = ctypes.cast(
        callback, ctypes.c_void_p
    ).value
    runner.main(2, (ctypes.c_char_p * 2)(b"runner", sys.argv[1].encode()))
    os._exit(0)  # PyTorch takes a second to unload.


main()

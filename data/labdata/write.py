"""Writes datasets for gpulab, which calls `main(GENERATOR, FOLDER)`.

FOLDER/.request.json lists the cases, and FOLDER/CASE/ gets each one's arrays. An array that is
there already came from an existing file.
"""

import json
import runpy
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from labdata import Array, Arrays, Case

Request = dict[str, Any]


def stored(case: Case, buffer: Request, arrays: Arrays) -> Array:
    """The generator's array for `buffer`, in that buffer's type."""
    name, shape = buffer["name"], tuple(buffer["shape"])
    if name not in arrays:
        sys.exit(f"case {case.name}: the generator returned no array called {name!r}")
    array = np.asarray(arrays[name])
    if array.shape != shape:
        sys.exit(f"case {case.name}: {name!r} has shape {array.shape}, but lab.toml says {shape}")
    converted = array.astype(buffer["type"], order="C")
    if converted.dtype.kind != "f" and not np.array_equal(converted, array):
        sys.exit(f"case {case.name}: {name!r} has values that do not fit {buffer['type']}")
    return converted


def calls_of(request: Request) -> list[Case]:
    rng = np.random.default_rng(int(request["seed"], 16))
    # An in-place buffer is in both lists, and its input has the whole shape.
    shapes = {b["name"]: tuple(b["shape"]) for b in request["goldens"] + request["inputs"]}
    return [
        Case(request["name"], request["entry"], request["parameters"] | swept, shapes, rng)
        for swept in request["calls"]
    ]


def provide(
    generate: Callable[[], Arrays], case: Case, buffers: list[Request], folder: Path
) -> Arrays:
    given = {b["name"]: np.load(folder / b["file"]) for b in buffers if b["given"]}
    made = generate() if len(given) < len(buffers) else {}
    return {b["name"]: stored(case, b, made | given) for b in buffers}


def save(buffers: list[Request], calls: list[Arrays], folder: Path) -> None:
    for buffer in buffers:
        arrays = [call[buffer["name"]] for call in calls]
        np.save(folder / buffer["file"], np.stack(arrays) if len(arrays) > 1 else arrays[0])


def write_case(generator: dict[str, Any], request: Request, folder: Path) -> None:
    inputs: list[Arrays] = []
    goldens: list[Arrays] = []
    for case in calls_of(request):
        if not inputs or not request["shared_inputs"]:
            make_inputs = partial(generator["inputs"], case)
            inputs.append(provide(make_inputs, case, request["inputs"], folder))
            for array in inputs[-1].values():
                array.flags.writeable = False
        make_goldens = partial(generator["golden"], case, inputs[-1])
        goldens.append(provide(make_goldens, case, request["goldens"], folder))
    save(request["inputs"], inputs, folder)
    save(request["goldens"], goldens, folder)


def main(generator_file: str, folder: str) -> None:
    generator = runpy.run_path(generator_file)
    for request in json.loads(Path(folder, ".request.json").read_text()):
        write_case(generator, request, Path(folder, request["name"]))

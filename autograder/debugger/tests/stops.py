"""The stops of stops.cu. Run as a program on a GPU, this prints the values that cuda-gdb shows."""

import os
import re
import subprocess
import tempfile
from pathlib import Path

SOURCE = Path(__file__).resolve().with_name("stops.cu")
RECORDING = SOURCE.with_name("stops-h100.tsv")  # What this printed, with cuda-gdb 13.0.


def stops():
    for number, line in enumerate(SOURCE.read_text().splitlines(), 1):
        if found := re.search(r"; +// stop (.*)", line):
            condition, *expressions = found[1].split("; ")
            yield number, condition, expressions


def commands():
    for line, condition, expressions in stops():
        yield f"break stops.cu:{line} if {condition}"
        yield "continue"
        yield from (f"print {expression}" for expression in expressions)
        yield "delete"


def places():
    return [f"{line} {each}" for line, _, expressions in stops() for each in expressions]


def record():
    # A condition can name a kernel's variables only once the kernels are loaded.
    script = ["break cudaMemcpy", "run", "delete", *commands(), "kill"]
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "stops")
        subprocess.run(["nvcc", "-g", "-G", "-arch=native", SOURCE, "-o", program], check=True)
        log = subprocess.run(
            ["cuda-gdb", "-batch", *(f"-ex={line}" for line in script), program],
            env=os.environ | {"CUDA_MODULE_LOADING": "EAGER"},
            stdout=subprocess.PIPE,
            text=True,
            check=True,
        ).stdout
    for place, value in zip(places(), re.findall(r"^\$\d+ = (.*)", log, re.MULTILINE), strict=True):
        print(f"{place}\t{value}")


if __name__ == "__main__":
    record()

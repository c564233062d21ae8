"""Grades a large, messy class through a kill -9, and measures what a submission costs."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from classes import FILE, GPULAB, LAB, ROOT, SOLUTION, Class, gpulab

TIMED_SUBMISSIONS = 10


def cpu_seconds(work):
    before = os.times()
    work()
    after = os.times()
    return sum(after[2:4]) - sum(before[2:4])


def own_peak_mib(students):
    """Grades to the end. Children do not count, so it is read from /proc while gpulab lives."""
    peak = 0
    with students.start() as run:
        while run.poll() is None:
            for line in Path(f"/proc/{run.pid}/status").read_text().splitlines():
                if line.startswith("VmHWM:"):
                    peak = int(line.split()[1]) / 1024
            time.sleep(0.01)
    assert run.returncode == 0
    return peak


def compare_with_nvcc(folder):
    tools = Path((Path(GPULAB).parents[1] / "lib/toolchain-path").read_text().strip(), "bin")
    (folder / FILE).write_text(SOLUTION)
    nvcc = [tools / "nvcc", "-ccbin", tools / "g++", "-I", ROOT / "labs/include", "-c", FILE]
    bare = cpu_seconds(
        lambda: [subprocess.run(nvcc, cwd=folder, check=True) for _ in range(TIMED_SUBMISSIONS)]
    )
    students = Class(folder / "timed", ["plain"] * TIMED_SUBMISSIONS)
    graded = cpu_seconds(lambda: gpulab(*students.arguments))
    students.check({})
    each = graded / TIMED_SUBMISSIONS
    print(f"CPU for a right {LAB}: {each:.2f} s, {graded / bare:.2f} times `nvcc -c`")


def main(size=300):
    with tempfile.TemporaryDirectory() as name:
        small = Class.of_size(Path(name, "small"), size // 10, costly=[])
        small_peak = own_peak_mib(small)
        small.check({})
        compare_with_nvcc(Path(name))

        large = Class.of_size(Path(name, "large"), size)
        before_kill = large.kill_after(size // 3)
        large_peak = own_peak_mib(large)
        large.check(before_kill)
        print(f"{size} grades as expected, with a kill -9 after {len(before_kill)} files")
        print(f"Own peak MiB: {small_peak:.1f} for {size // 10}, {large_peak:.1f} for {size}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))

"""The labs' timed cases, predicted and measured.

labs.py > labs.tsv   on a GPU, times each lab's solutions and slow mutants with `gpulab bench`
labs.py labs.tsv     compares those times with the predicted ones
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path
from typing import Any

GPULAB = str(Path(os.environ.get("GPULAB", "build/bin/gpulab")).resolve())
# The benchmark cannot make the inputs of the first two, and a peer cannot have several files.
LEFT_OUT = {"16-spmv", "25-renderer", "28-cnn"}


def read(file: Path) -> dict[str, Any]:
    return tomllib.loads(file.read_text())


def sources_of(lab: str) -> dict[str, str]:
    folder = Path("solutions") / lab
    sources = {file.stem: file.read_text() for file in sorted(folder.glob("*.cu"))}
    sources["solution"] = sources.pop(lab[3:])
    for mutant in read(folder / "mutants.toml")["mutant"]:
        if "budget:speed" in mutant["verdict"]:
            text = sources["solution"]
            for edit in mutant["edits"]:
                text = text.replace(edit["replace"], edit["with"])
            sources[mutant["name"]] = text
    return sources


def plan_timed_case(course: Path, lab: str, settings: dict[str, Any]) -> None:
    """Leaves one size in the lab's benchmark, with each file as a peer."""
    plan = course / "labs" / lab / "bench.toml"
    case = next(each for each in settings["case"] if each.get("weight") == 0)
    text = plan.read_text().split("[[case]]")[0] + '[[case]]\nname = "timed"\n'
    for key, value in case.items():
        if key == "entry" or (key != "weight" and not isinstance(value, str)):
            text += f"{key} = {json.dumps(value)}\n"
    for name, source in sources_of(lab).items():
        (course / f"{lab}-{name}.cu").write_text(source)
        text += f'[[peer]]\nname = "{name}"\nfile = "{lab}-{name}.cu"\n'
        text += f"libraries = {json.dumps(settings.get('libraries', []))}\n"
    plan.write_text(text)


def record(labs: dict[str, dict[str, Any]]) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        for folder in ("labs", "solutions", "data"):
            shutil.copytree(
                folder, Path(scratch) / folder, ignore=shutil.ignore_patterns("generated")
            )
        shutil.copy("course.toml", scratch)
        for lab, settings in labs.items():
            plan_timed_case(Path(scratch), lab, settings)
        table = subprocess.run(
            [GPULAB, "bench", *labs], cwd=scratch, capture_output=True, text=True, check=False
        )
    print(table.stdout, table.stderr, file=sys.stderr)
    rows = [line for line in table.stdout.splitlines() if "| timed" in line]
    for lab, row in zip(labs, rows, strict=True):
        for name, milliseconds in re.findall(r"([\w-]+) ([\d.]+) \(", row):
            print(f"{lab}\t{name}\t{1000 * float(milliseconds):.4g}")


def predicted(lab: str, case: str, source: str) -> tuple[float, float]:
    """The time that counts, and that of the allocations. The measured time includes both."""
    with tempfile.TemporaryDirectory() as scratch:
        file, result = Path(scratch) / "work.cu", Path(scratch) / "result.json"
        file.write_text(source)
        options = [
            "--case",
            case,
            "--device",
            "emulator",
            "--file",
            str(file),
            "--json",
            str(result),
        ]
        subprocess.run([GPULAB, "test", lab, *options], stdout=subprocess.DEVNULL, check=True)
        prediction = json.loads(result.read_text())["prediction"]
    return prediction["microseconds"], prediction["set_up_microseconds"]


def compare(labs: dict[str, dict[str, Any]], recording: Path) -> None:
    titles = ("measured", "predicted", "set-up", "m. ratio", "p. ratio")
    print(" " * 40 + "".join(f"{title:>10}" for title in titles))
    rows = [line.split("\t") for line in recording.read_text().splitlines()]
    for lab, settings in labs.items():
        measured = {name: float(time) for each, name, time in rows if each == lab}
        sources, case = sources_of(lab), settings["predicted_speed"]["case"]
        times = {name: predicted(lab, case, sources[name]) for name in measured}
        for name, (time, set_up) in times.items():
            ratios = measured[name] / measured["solution"], time / times["solution"][0]
            figures = "".join(f"{each:10.2f}" for each in (measured[name], time, set_up, *ratios))
            print(f"{lab[3:]:16}{name:24}{figures}")


def main() -> None:
    plans = sorted(Path("labs").glob("*/bench.toml"))
    everything = {plan.parent.name: read(plan.with_name("lab.toml")) for plan in plans}
    labs = {
        lab: each
        for lab, each in everything.items()
        if "predicted_speed" in each and "language" not in each and lab not in LEFT_OUT
    }
    if len(sys.argv) > 1:
        compare(labs, Path(sys.argv[1]))
    else:
        record(labs)


if __name__ == "__main__":
    main()

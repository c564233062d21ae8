"""Releases, updates and exports, from a copy of two of the course's labs."""

import hashlib
import json
import os
import shutil
import subprocess
import tempfile
import unittest
import zipfile
from pathlib import Path

from classes import FILE, FOLDER, GPULAB, LAB, ROOT, SOLUTION, gpulab

LATER = "04-transpose"
WORK = Path("labs", FOLDER.name, FILE)


class PublishTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.staff = self.folder / "staff"
        self.release = self.folder / "release"
        gpulab("release", self.staff, "--lab", LAB, "--lab", LATER)
        shutil.rmtree(self.staff / ".release")
        for name in FOLDER.name, LATER:
            shutil.copytree(ROOT / "solutions" / name, self.staff / "solutions" / name)
        self.settle("[labs.transpose]\npublished = 2999-01-01\n")

    def settle(self, tables):
        (self.staff / "course.toml").write_text(
            f'format = 1\ntitle = "T"\nleak_penalty = 5\n[term]\ntime_zone = "UTC"\n{tables}'
        )

    def as_staff(self, *arguments, **options):
        return gpulab(*arguments, cwd=self.staff, **options)

    def test_a_release_holds_nothing_secret(self):
        (self.staff / WORK).write_text(SOLUTION)
        (self.staff / "roster.csv").write_text("student\n")
        self.as_staff("release", self.release)
        names = " ".join(str(file.relative_to(self.release)) for file in self.release.rglob("*"))
        for secret in "solutions", "transpose", "roster", "secret-seed", "hidden.toml", ".git/":
            self.assertNotIn(secret, names)
        self.assertNotIn("tuned.", names)
        self.assertIn("YOUR CODE HERE", (self.release / WORK).read_text())

        seed = (self.staff / "solutions/secret-seed").read_text()
        later = (self.staff / "solutions" / LATER / "transpose.cu").read_text()
        tuned = (self.staff / "solutions" / LATER / "tuned.cu").read_text()
        for text, secret in (
            (later.replace("  ", "\t"), "transpose.cu"),
            (tuned, "tuned.cu"),
            (seed, "the secret seed"),
        ):
            (self.staff / "docs/notes.md").write_text(f"# Notes\n{text}")
            self.assertRegex(
                self.as_staff("release", self.release, status=2), f"notes.md gives away .*{secret}"
            )
            self.assertFalse((self.release / "docs/notes.md").exists())

    def test_a_lab_brings_the_one_whose_job_it_has(self):
        gpulab("release", self.release, "--lab", "stencil-opencl")
        self.assertIn("host.cpp", gpulab("hint", "stencil-opencl", cwd=self.release))

    def test_an_update_keeps_work_and_shows_what_changed(self):
        self.as_staff("release", self.release)
        student = shutil.copytree(self.release, self.folder / "student")
        (student / WORK).write_text(SOLUTION)
        (student / "course.toml").write_text((student / "course.toml").read_text() + "# Mine.\n")
        self.settle("")
        (self.staff / "solutions" / FOLDER.name / FILE).write_text("// Mended.\n" + SOLUTION)
        self.as_staff("release", self.release)

        archive = shutil.make_archive(self.folder / "new", "zip", self.folder, "release")
        report = gpulab("update", archive, cwd=student)
        self.assertIn("\n+// Mended.\n", report)
        self.assertIn(f"New: labs/{LATER}/transpose.cu", report)
        self.assertEqual((student / WORK).read_text(), SOLUTION)
        self.assertIn("# Mine.", next(student.glob("course.toml.yours-*")).read_text())
        self.assertNotIn("Mended", gpulab("update", self.release, cwd=student))
        self.assertIn("someone has edited", self.as_staff("release", student, status=2))

        self.assertIn(
            hashlib.sha256(SOLUTION.encode()).hexdigest(), gpulab("submit", LAB, cwd=student)
        )
        self.assertEqual(zipfile.ZipFile((student / WORK).with_suffix(".zip")).namelist(), [FILE])

    def test_nobody_is_graded_where_the_solution_fails(self):
        (self.folder / "class/student-01").mkdir(parents=True)
        (self.folder / "class/student-01" / FILE).write_text(SOLUTION)
        with (self.staff / "solutions" / FOLDER.name / FILE).open("a") as solution:
            solution.write("#include <not-installed.h>\n")
        arguments = ["grade", self.folder / "class", "--lab", LAB, "--out", self.folder / "out"]
        self.assertIn("nobody was graded", self.as_staff(*arguments, status=2))
        self.assertFalse((self.folder / "out/grades.csv").exists())

    def test_each_platform_gets_its_format(self):
        self.settle("late.percent_per_day = 10\n")
        box = self.folder / "autograder"
        self.as_staff("export", "gradescope", LAB, "--out", self.folder / "export.zip")
        shutil.unpack_archive(self.folder / "export.zip", box / "source")
        self.assertEqual(
            {file.name for file in box.glob("source/course/solutions/**/*.*")}, {"hidden.toml"}
        )
        (box / "source/course/build").symlink_to(Path(GPULAB).parents[1])
        (box / "submission").mkdir()
        (box / "submission" / FILE).write_text(SOLUTION)
        times = {
            "created_at": "2030-02-01T00:30:00.5-07:00",
            "assignment": {"due_date": "2030-01-31T23:00:00.0-07:00"},
        }
        (box / "submission_metadata.json").write_text(json.dumps(times))
        subprocess.run(
            ["bash", box / "source/run_autograder"],
            env=os.environ | {"AUTOGRADER": str(box)},
            check=True,
        )
        result = json.loads((box / "results/results.json").read_text())
        self.assertEqual((result["score"], result["output_format"]), (90, "text"))

        (box / "submission" / FILE).unlink()
        empty = ["autograde", LAB, "--from", box / "submission", "--platform"]
        self.assertFalse(json.loads(self.as_staff(*empty, "prairielearn"))["gradable"])
        self.assertEqual(
            json.loads(self.as_staff(*empty, "autolab").splitlines()[-1]), {"scores": {LAB: 0}}
        )

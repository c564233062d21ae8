"""The debugger as people use it: scripts, a terminal, and an editor's client that is not ours."""

import ctypes
import json
import os
import pty
import re
import select
import signal
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

import stops
from dap.client import DAPClient

ROOT = Path(__file__).resolve().parents[3]
GPULAB = str(ROOT / os.environ["GPULAB"])
WALK = Path(__file__).resolve().with_name("walk.cu")
ENDLESS = """__global__ void spin(int* out) {
  for (int i = 0; i >= 0; i = (i + 1) % 1000) {
    *out = i;
  }
}
int main() {
  int* out;
  cudaMalloc(&out, 4);
  spin<<<1, 1>>>(out);
  cudaDeviceSynchronize();
}
"""


def line_of(comment):
    return next(
        n
        for n, line in enumerate(WALK.read_text().splitlines(), 1)
        if line.endswith(f"// {comment}")
    )


def is_same_number(mine, gdbs):
    """gdb gives a float 9 digits and a double 17, where gpulab gives the fewest that are enough."""
    in_full = f"{ctypes.c_float(float(mine)).value:.9g}", f"{float(mine):.17g}"
    return mine == gdbs or (len(mine) < len(gdbs) and gdbs in in_full)


def debug(*arguments, script, folder=ROOT):
    run = subprocess.run(
        [GPULAB, "debug", *arguments],
        input="\n".join(script),
        capture_output=True,
        text=True,
        cwd=folder,
        check=False,
    )
    if run.returncode != 0:
        raise AssertionError(run.stdout + run.stderr)
    return run.stdout


def processes_in(folder):
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        try:
            if (process / "cwd").readlink().is_relative_to(folder):
                found.append((process / "cmdline").read_text())
        except OSError:
            continue
    return found


class Scripts(unittest.TestCase):
    def assert_shows(self, output, *parts):
        for part in parts:
            self.assertIn(part, output)

    def test_the_tutorial_is_what_the_debugger_prints(self):
        page = (ROOT / "docs/debugger.md").read_text()
        tutorial = page.partition("## A first session")[2].partition("\n## ")[0]
        expected = "".join(re.findall(r"```text\n(.*?)```", tutorial, re.DOTALL))
        script = re.findall(r"^\(gpulab\) (.*)", expected, re.MULTILINE)
        self.assertEqual(debug("matmul", "--mutant", "b-transposed", script=script), expected)

    def test_a_tile_adds_its_own_total(self):
        script = [
            "print offset",
            "print *scannedTotals@3",
            "print blockIdx.x",
            "who scannedTotals[1]",
        ]
        self.assert_shows(
            debug("scan", "--mutant", "own-total-added", script=script),
            "out[1024]: expected 1025, got 2049",
            "offset = 2048",
            "{1024, 2048, 2500}",
            "blockIdx.x = 1",
            "last written in launch 2 (`scanTiles`)",
        )

    def test_a_loop_over_tiles_never_runs(self):
        script = ["reverse-next 2", "print k", "next", "table aTile"]
        output = debug("tiled-matmul", "--mutant", "last-phase-dropped", script=script)
        self.assert_shows(output, "start + kTile <= k", "k = 1", "? is undefined")
        self.assertNotIn("aTile[ty][tx] =", output)

    def test_a_bin_is_counted_but_never_merged(self):
        script = ["next block 2", "print own[368]", "who own[368]", "watch counts[368]", "continue"]
        output = debug("histogram", "--mutant", "one-bin-a-thread", script=script)
        self.assert_shows(output, "found no kernel that writes it", "own[368] = 1", "has ended")
        self.assertNotIn("writes counts[368]", output)

    def test_opencl_reads_the_wrong_neighbours(self):
        script = [
            "print get_global_id(2)",
            "print nx - ny",
            "reverse-next 3",
            "rwatch from[i + ny]",
            "next",
        ]
        self.assert_shows(
            debug("stencil-opencl", "--mutant", "sides-swapped", script=script),
            "work-item (1,1,1)",
            "get_global_id(2) = 1",
            "nx - ny = 1",
            "reads from[i + ny]",
        )

    def test_values_are_those_that_cuda_gdb_shows_on_an_h100(self):
        shown = debug(str(stops.SOURCE), script=stops.commands())
        ours = re.findall(r"^\(gpulab\) print .*\n.* = (.*)", shown, re.MULTILINE)
        theirs = dict(line.split("\t") for line in stops.RECORDING.read_text().splitlines())
        self.assertEqual(len(list(stops.stops())), 20)
        self.assertEqual(list(theirs), stops.places())
        for (place, value), mine in zip(theirs.items(), ours, strict=True):
            self.assertTrue(is_same_number(mine, value), f"{place}: {mine}, not {value}")

    def test_a_command_that_builds_and_runs_two_programs(self):
        with tempfile.TemporaryDirectory() as folder:
            command = f"nvcc -O2 {WALK} -o walk && ./walk 1; ./walk 2"
            script = [
                f"break walk.cu:{line_of('stores')} if threadIdx.x == 3 && blockIdx.x == 0",
                "c 3",
                "p rounds",
                "rc",
                "p rounds",
            ]
            output = debug("--", "sh", "-c", command, script=script, folder=folder)
        self.assertEqual(re.findall(r"rounds = (.*)", output), ["2", "1"])

    def test_the_report_replays_the_block_that_went_wrong(self):
        with tempfile.TemporaryDirectory() as folder:
            page = Path(folder, "report.html")
            command = [GPULAB, "test", "transpose", "--mutant", "tile-not-turned", "--report", page]
            subprocess.run(command, capture_output=True, cwd=ROOT, check=False)
            data = re.search(r'id="data">(.*?)</script>', page.read_text(), re.DOTALL)[1]
        [barrier] = json.loads(data)["replay"]["barriers"]
        self.assertGreaterEqual(barrier["arrays"][0]["columns"], 32)


class Terminal(unittest.TestCase):
    def expect(self, text):
        seen = ""
        while text not in seen:
            self.assertTrue(select.select([self.terminal], [], [], 120)[0], seen)
            seen += os.read(self.terminal, 4096).decode()

    def test_completion_history_and_interruption(self):
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "spin.cu").write_text(ENDLESS)
            child, self.terminal = pty.fork()
            if child == 0:
                os.chdir(folder)
                os.execve(GPULAB, [GPULAB, "debug", "spin.cu"], os.environ | {"TERM": "xterm"})
            for keys, answer in [
                ("", "(gpulab) "),
                ("tbre\t3 if i == 5\r", "Breakpoint 1 at spin.cu:3"),
                ("continue\r", "*out = i;"),
                ("next\r", "for (int i"),
                ("\r", "*out = i;"),
                ("print 100 + ou\t[0]\r", " = 105"),
                ("\x1b[A\r", " = 105"),
                ("continue\r", "continue"),
                ("\x03", "Interrupted."),
                ("print blockDim.x + 41\r", " = 42"),
                ("quit\r", "quit"),
            ]:
                time.sleep(0.3)  # The library discards what is typed before it reads.
                os.write(self.terminal, keys.encode())
                self.expect(answer)
            self.assertEqual(os.waitpid(child, 0)[1], 0)


class Editor(unittest.TestCase):
    def setUp(self):
        self.folder = self.enterContext(tempfile.TemporaryDirectory())
        self.adapter = self.enterContext(
            subprocess.Popen(
                ["sh", ROOT / ".vscode/extensions/gpulab-debug/adapter.sh"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                cwd=self.folder,
                env=os.environ | {"GPULAB": GPULAB},
                bufsize=0,
            )
        )
        self.addCleanup(self.adapter.kill)
        self.client = DAPClient(adapterID="gpulab")
        self.inbox = []
        self.event("initialized")

    def take(self, is_wanted):
        self.adapter.stdin.write(self.client.send())
        while not any(map(is_wanted, self.inbox)):
            self.assertTrue(select.select([self.adapter.stdout], [], [], 120)[0], self.inbox)
            data = self.adapter.stdout.read(65536)
            self.assertTrue(data, self.inbox)
            self.inbox += self.client.recv(data)
        found = next(filter(is_wanted, self.inbox))
        self.inbox.remove(found)
        return found

    def event(self, name):
        return self.take(lambda message: getattr(message, "event", "") == name).body

    def answer(self, number):
        def answers(message):
            return number in (
                getattr(message, "request_seq", None),
                isinstance(message.body, dict) and message.body.get("request_seq"),
            )

        response = self.take(answers)
        return response.body["body"] if response.type == "event" else response.message

    def request(self, command, **arguments):
        return self.answer(self.client._send_request(command, arguments))

    def stop(self, reason):
        stopped = self.event("stopped")
        self.assertEqual(stopped["reason"], reason)
        self.thread = stopped["threadId"]
        self.frames = self.answer(self.client.stack_trace(self.thread))["stackFrames"]
        return self.frames[0]["line"]

    def value(self, expression):
        return self.answer(self.client.evaluate(expression, self.frames[0]["id"]))["result"]

    def parts(self, holder):
        return {
            each["name"]: each
            for each in self.answer(self.client.variables(holder["variablesReference"]))[
                "variables"
            ]
        }

    def test_a_program_forward_and_back(self):
        self.answer(self.client.launch(str(WALK), args=["2", "errors"]))
        wanted = {"line": line_of("calls"), "condition": "threadIdx.x == 1 && round == 0"}
        placed = self.answer(
            self.client.set_breakpoints({"path": str(WALK)}, [wanted, {"line": 999}])
        )
        self.assertEqual([each["verified"] for each in placed["breakpoints"]], [True, False])
        self.client.configuration_done()
        self.assertEqual(self.stop("breakpoint"), line_of("calls"))
        self.assertEqual(self.frames[0]["source"]["path"], str(WALK))
        self.assertEqual(len(self.answer(self.client.threads())["threads"]), 64)
        self.assertEqual(self.event("output")["output"], "the host starts\n")

        own = self.parts(self.answer(self.client.scopes(self.frames[0]["id"]))["scopes"][0])
        self.assertEqual([own[name]["value"] for name in ("value", "unset")], ["1", "<undefined>"])
        row = self.parts(own["tile"])["[1]"]
        self.assertEqual(self.parts(row)["[2]"]["value"], "34")
        data = self.request(
            "dataBreakpointInfo", variablesReference=row["variablesReference"], name="[2]"
        )
        self.assertIn("no variable `nothing`", self.answer(self.client.evaluate("nothing")))
        self.assertIn("31", self.value("-exec lanes value"))

        self.client.step_in(self.thread)
        self.assertEqual(self.stop("step"), line_of("in mix"))
        self.assertEqual([frame["name"] for frame in self.frames], ["mix", "churn"])
        self.client.step_out(self.thread)
        self.stop("step")
        self.client.next(self.thread)
        self.stop("step")
        self.assertEqual(self.value("value"), "66")
        self.answer(self.client.set_breakpoints({"path": str(WALK)}, []))
        self.request("stepBack", threadId=self.thread)
        self.assertEqual((self.stop("step"), self.value("value")), (line_of("calls"), "1"))

        self.request("setDataBreakpoints", breakpoints=[{"dataId": data["dataId"]}])
        self.request("reverseContinue", threadId=self.thread)
        self.assertEqual(
            (self.stop("data breakpoint"), self.value("threadIdx.x")), (line_of("fills tile"), "34")
        )
        self.request("setDataBreakpoints", breakpoints=[])
        for kind in ("race", "out-of-bounds"):
            self.client.continue_execution(self.thread)
            self.stop("exception")
            self.assertEqual(
                self.request("exceptionInfo", threadId=self.thread)["exceptionId"], kind
            )
        self.client.continue_execution(self.thread)
        self.assertEqual(self.event("exited")["exitCode"], 3)
        self.event("terminated")
        self.client.disconnect()
        self.event("terminated")
        self.assertEqual(self.adapter.wait(60), 0)

    def test_the_launch_configuration_of_a_lab(self):
        configuration = json.loads((ROOT / ".vscode/launch.json").read_text())["configurations"][0]
        folder = ROOT / "labs/01-vector-add"
        text = json.dumps(configuration).replace("${fileDirname}", str(folder))
        self.request("launch", **json.loads(text))
        self.client.configuration_done()
        self.assertIn("fails", self.event("output")["output"])

    def spin(self):
        Path(self.folder, "spin.cu").write_text(ENDLESS)
        self.answer(self.client.launch("spin.cu"))
        self.answer(self.client.configuration_done())

    def assert_nothing_is_left(self):
        self.adapter.wait(60)
        for _ in range(600):
            if not processes_in(self.folder):
                break
            time.sleep(0.1)
        self.assertEqual(processes_in(self.folder), [])

    def test_a_client_that_goes_away_leaves_no_process(self):
        self.spin()
        self.client.pause(1)
        self.stop("pause")
        self.assertGreater(len(processes_in(self.folder)), 3)
        self.answer(self.client.continue_execution(self.thread))
        self.adapter.stdin.close()
        self.assert_nothing_is_left()

    def test_an_adapter_that_is_killed_leaves_no_process(self):
        self.spin()
        self.adapter.send_signal(signal.SIGKILL)
        self.assert_nothing_is_left()


if __name__ == "__main__":
    unittest.main()

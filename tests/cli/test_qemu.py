"""The harness inside the firmware."""

import os
import re
import shutil
import signal
import subprocess
import unittest
from pathlib import Path

from command import FILES, PASSES, QPURIG, Case, script, verdicts


class Qemu(Case):
    def test_the_built_in_suite_passes_with_spills_and_a_small_heap(self):
        report = self.qpurig("run", "--fail-on-skip").stdout
        self.assertIn("Result: PASS", self.prove(report))
        self.assertRegex(report, r"executed_fills: [1-9]")
        self.assertLessEqual(max(map(int, re.findall(r"peak_heap_bytes: (\d+)", report))), 16 << 20)

    def test_failures_read_as_on_the_host(self):
        wrong = script(expect="BUFFER f DATA_TYPE float DATA 0.1 END\nEXPECT f IDX 0 TOLERANCE 1.0e-5 EQ -2.5e10")
        files = [self.write("é # 1.amber", wrong), self.write("bad.amber", "?"), FILES / "everything.amber"]
        reports = [self.qpurig("run", "--on", place, "--dump-buffer", "b", *files, status=1).stdout
                   for place in ("host", "qemu")]
        lines = [[line for line in report.splitlines() if not re.search("compile_us|peak_heap|# qpurig|still", line)]
                 for report in reports]
        self.assertEqual(*lines)
        self.assertIn("wanted -2.5e+10 within 1e-05, found 0.1", reports[1])

    def test_an_endless_kernel_times_out_and_the_next_test_passes(self):
        report = self.qpurig("run", "--timeout", "1", FILES / "endless.job", self.write("a.amber", script()), status=1)
        self.assertEqual(verdicts(report.stdout), ["not ok 1 - endless", "ok 2 - a"])

    def wrap_qemu(self, body):
        """An environment in which QEMU is a script, for which $qemu is the real one."""
        text = f"#!/bin/bash\nqemu={shutil.which('qemu-system-aarch64')}\n{body}\n"
        os.chmod(self.write("bin/qemu-system-aarch64", text), 0o755)
        return {**os.environ, "PATH": f"{Path('bin').resolve()}:{os.environ['PATH']}"}

    def test_closed_standard_input_changes_nothing(self):
        done = self.qpurig("run", self.write("a.amber", script()), preexec_fn=lambda: os.close(0))
        self.assertEqual(verdicts(done.stdout), ["ok 1 - a"])

    def test_another_suites_report_is_no_pass(self):
        self.qpurig("pack", "-o", "other.suite", self.write("other/a.amber", PASSES))
        self.write("a.amber", PASSES.replace("EQ 1", "EQ 2"))
        swapping = '"$qemu" "${@//\\/dev\\/fd\\/*/other.suite}"'
        done = self.qpurig("run", "a.amber", status=2, env=self.wrap_qemu(f"exec {swapping}"))
        self.assertEqual(verdicts(done.stdout), [])
        self.assertIn("\nBail out! another suite is running", done.stdout)

        # As an image of the first release, which does not name its suite.
        environment = self.wrap_qemu(f"{swapping} | grep -av '^# suite'")
        self.assertIn("`qpurig chainload` sends a new one", self.qpurig("run", "other/a.amber", env=environment).stderr)
        done = self.qpurig("run", self.write("b.amber", PASSES), status=2, env=environment)
        self.assertIn('the test b was sent, and "ok 1 - a" came back', done.stderr)
        done = self.qpurig("run", "a.amber", "b.amber", status=2, env=environment)
        self.assertEqual(verdicts(done.stdout), [])

    def test_a_killed_qemu_ends_the_report(self):
        files = [self.write("a.amber", PASSES), FILES / "endless.job"]
        with subprocess.Popen([QPURIG, "run", "--timeout", "100", "--tsv", "x.tsv", *files], text=True,
                              stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as command:
            next(line for line in command.stdout if line.startswith("# running endless"))
            os.kill(int(Path(f"/proc/{command.pid}/task/{command.pid}/children").read_text()), signal.SIGKILL)
            self.assertRegex(command.stdout.read(), "Bail out! .*signal 9\n$")
        self.assertEqual(command.returncode, 2)
        self.assertIn("endless\tfail", Path("x.tsv").read_text())

    @unittest.skipUnless((Path(QPURIG).parent / "kernel_virt.img").exists(), "the AArch64 images were left out")
    def test_a_qemu_without_the_pi_5s_cpu_will_do(self):
        environment = self.wrap_qemu('[[ $* != *a76* ]] && "$qemu" "$@" | grep -av cortex-a76')
        done = self.qpurig("run", "--v3d", "71", self.write("a.amber", script()), env=environment)
        self.assertEqual(verdicts(done.stdout), ["ok 1 - a"])

    def test_two_boots_give_one_report(self):
        files = [self.write(f"{name}.amber", PASSES) for name in "abc"]
        self.assertEqual(self.qpurig("run", "-j", "2", *files).stdout, self.qpurig("run", "-j", "1", *files).stdout)

    def test_a_thousand_tests_in_one_boot(self):
        report = self.qpurig("run", "-j", "1", *[self.write("a.amber", script())] * 1000).stdout
        self.assertIn("# done: 1000 passed", report)
        self.assertEqual(len(set(re.findall(r"peak_heap_bytes: \d+", report))), 1)


if __name__ == "__main__":
    unittest.main()

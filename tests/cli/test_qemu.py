"""The harness inside the firmware."""

import re
import unittest

from command import FILES, Case, script, verdicts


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

    def test_a_thousand_tests_in_one_boot(self):
        report = self.qpurig("run", *[self.write("a.amber", script())] * 1000).stdout
        self.assertIn("# done: 1000 passed", report)
        self.assertEqual(len(set(re.findall(r"peak_heap_bytes: \d+", report))), 1)


if __name__ == "__main__":
    unittest.main()

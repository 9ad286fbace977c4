"""qpurig run: its report, its files and its exit statuses."""

import re
import unittest
from pathlib import Path
from xml.etree import ElementTree

from command import FAILS, FILES, KERNELS, PASSES, SKIPS, SOURCE, Case, rows, script, verdicts


class Run(Case):
    def test_a_pass_has_its_statistics_line_and_figures(self):
        report = self.run_on_host("--tsv", "out.tsv", self.write("add.amber", script()))
        self.assertTrue(report.startswith("TAP version 13\n"))
        self.assertEqual(verdicts(report), ["ok 1 - add"])
        self.assertRegex(report, r"# add - MESA_SHADER_COMPUTE shader: \d+ inst, 4 threads, 0 loops, \d+ uniforms, "
                         r"\d+ max-temps, 0:0 spills:fills, \d+ sfu-stalls, \d+ inst-and-stalls, \d+ nops\n")
        for key in ("compile_us", "peak_heap_bytes", "peak_pressure", "run_us", "cycles"):
            self.assertRegex(report, rf" {key}: [1-9]")
        self.assertIn("timing: estimated", report)
        self.assertIn("Result: PASS", self.prove(report))
        (row,) = rows(Path("out.tsv").read_text())
        self.assertEqual(list(row), "test result device threads executed scratch_words tmu_lookups spills fills cycles v3d".split())
        self.assertEqual([row[key] for key in ("test", "result", "device", "threads", "scratch_words", "tmu_lookups")],
                         ["add", "pass", "model", "4", "0", "2"])

    def test_the_models_time_is_its_cycles_at_the_clock(self):
        for version, megahertz in (("42", 500), ("71", 960)):
            report = self.run_on_host("--v3d", version, KERNELS / "workloads" / "saxpy.amber")
            cycles, run_us = (int(re.search(rf"^  {key}: (\d+)$", report, re.M)[1]) for key in ("cycles", "run_us"))
            self.assertEqual(run_us, -(-cycles // megahertz))

    def test_bad_files_fail_alone(self):
        report = self.run_on_host(self.write("wrong.amber", script(expect="EXPECT b IDX 4 EQ 12 99")),
                                  self.write("typo.amber", script(SOURCE.replace("+= step", "+= stpe"))),
                                  self.write("module.amber", "#!amber\nSHADER compute s SPIRV-HEX\n1 2 3 4\nEND\n"),
                                  self.write("unbound.amber", script().replace("BINDING 0", "BINDING 1")),
                                  self.write("wild.amber", script(groups=4000)),
                                  self.write("empty.job", ""), self.write("noise.suite", "noise"),
                                  self.write("good.amber", script()), status=1)
        self.assertEqual([line.startswith("ok") for line in verdicts(report)], [False] * 7 + [True])
        self.assertIn('buffer: "b"\n  index: 2\n  byte_offset: 8\n  wanted: 99\n  found: 13\n', report)
        for message in ("typo.amber:7: 'stpe'", "module.amber: the module has", "set 0 binding 0", "wild.amber:7: invocation ",
                        "empty.job:1: wanted job", "noise.suite: not a suite"):
            self.assertIn(message, report)
        self.assertIn("Failed tests:  1-7", self.prove(report))

    def test_what_the_gpu_lacks_is_skipped_with_the_reason(self):
        files = [self.write("patches.amber", SKIPS),
                 self.write("wide.amber", script(SOURCE.replace("x = 4", "x = 512"))),
                 self.write("double.amber", script(SOURCE.replace("+= step", "= uint(double(b[0]) * 1.5lf)"))),
                 self.write("far.amber", script(groups=70000))]
        lines = verdicts(self.run_on_host("--limits", "v3dv", "--tsv", "out.tsv", *files))
        for line, reason in zip(lines, ("tessellation", "512.*256", "Float64", "65535"), strict=True):
            self.assertRegex(line, f"^ok .* # SKIP .*{reason}")
        self.assertEqual({row["result"] for row in rows(Path("out.tsv").read_text())}, {"skip"})
        self.run_on_host("--fail-on-skip", files[0], status=1)

    def test_an_unreadable_file_gives_2_and_the_others_run(self):
        done = self.qpurig("run", "--on", "host", "missing.amber", self.write("a.amber", PASSES), status=2)
        self.assertIn("missing.amber: No such file", done.stderr)
        self.assertEqual(verdicts(done.stdout), ["not ok 1 - missing", "ok 2 - a"])
        Path("folder.amber").mkdir()
        for name in ("folder.amber", self.write("notes.txt", "text"), self.write("k.comp", SOURCE)):
            self.assertIn(name, self.qpurig("run", name, status=2).stderr)

    def test_options_reach_the_compiler(self):
        self.run_on_host("--spec", "1=5", self.write("a.amber", script(expect="EXPECT b IDX 0 EQ 15")))
        floats = SOURCE.replace("const uint", "const float").replace("+= step", "+= int(step)")
        self.run_on_host("--spec", "1=-3", self.write("a.amber", script(floats, expect="EXPECT b IDX 0 EQ 7")))
        report = self.run_on_host("--v3d", "71", "--threads", "2", self.write("a.amber", script()))
        self.assertIn("v3d: 71\n", report)
        self.assertIn(" 2 threads,", report)
        self.assertIn("other", self.run_on_host("--entry", "other", "a.amber", status=1))
        self.run_on_host("--robust", self.write("a.amber", script(groups=4000, expect="")))

    def test_the_rest_of_amberscript(self):
        report = self.run_on_host(FILES / "everything.amber")
        self.assertEqual(report.count("# timed execution of double: "), 2)
        self.assertNotIn("warning", report)

    def test_shaders_and_data_come_from_files_beside_the_script(self):
        self.write("sub/k.comp", SOURCE)
        self.write("sub/my data.bin", bytes([10, 0, 0, 0, 11, 0, 0, 0, 12, 0, 0, 0, 13, 0, 0, 0]))
        text = script().replace(f"GLSL\n{SOURCE}END", "GLSL FILE k.comp")
        text = text.replace("SERIES_FROM 10 INC_BY 1", 'FILE BINARY "my data.bin"')
        self.assertEqual(verdicts(self.run_on_host(self.write("sub/a.amber", text))), ["ok 1 - a"])

    def test_warnings_and_dumps_are_comments(self):
        text = "#!amber\nBUFFER f DATA_TYPE float SIZE 9 FILL 3\n"
        report = self.run_on_host("--dump-buffer", "f", "--dump-buffer", "g", self.write("a.amber", text))
        for line in ("# warning: a.amber:2: FILL 3 gives zeros", "# warning: a.amber: nothing is expected",
                     "# f[8]: 0.0\n", "has no buffer g"):
            self.assertIn(line, report)

    def test_no_spills_names_the_line_of_the_peak(self):
        report = self.run_on_host("--no-spills", KERNELS / "workloads/fft64_registers.amber", status=1)
        self.assertRegex(report, r"peak at line \d\d: the pressure peaks at 1\d\d values, which do not fit in 69 registers")
        self.assertRegex(report, r"live there: \w+ \(\d+\)")

    def test_junit(self):
        files = [self.write(f"{name}.amber", text) for name, text in (("a", PASSES), ("b", FAILS), ("c", SKIPS))]
        self.run_on_host("--junit", "out.xml", *files, status=1)
        suite = ElementTree.parse("out.xml").find("testsuite")
        self.assertEqual([suite.get(key) for key in ("tests", "failures", "skipped")], ["3", "1", "1"])
        self.assertEqual(suite.find("properties/property").attrib, {"name": "v3d", "value": "42"})
        a, b, c = suite.findall("testcase")
        self.assertEqual([child.tag for child in a], ["system-out"])
        self.assertIn("wanted 2, found 1", b.find("failure").get("message"))
        self.assertIn("tessellation", c.find("skipped").get("message"))

    def test_an_endless_kernel_times_out_and_the_next_test_passes(self):
        report = self.run_on_host("--timeout", "0.2", FILES / "endless.job", self.write("a.amber", script()), status=1)
        self.assertEqual(verdicts(report), ["not ok 1 - endless", "ok 2 - a"])
        self.assertRegex(report, r"(?s)timeout.*before its reset:.*CSD_STATUS.*# running a")

    def test_the_bring_up_ladder_comes_before_the_tests(self):
        report = self.run_on_host("--bring-up", "--tsv", "out.tsv", self.write("a.amber", PASSES))
        self.assertRegex("\n".join(verdicts(report)), r"(?s)^ok 1 - \S*mailbox.*\nok 14 - a$")
        self.assertIn("Result: PASS", self.prove(report))
        self.assertEqual([row["test"] for row in rows(Path("out.tsv").read_text())], ["a"])
        self.assertEqual(verdicts(self.run_on_host("--bring-up", "--resume-after", "14", "a.amber", "a.amber")), ["ok 15 - a"])
        report = self.run_on_host("--model-defect", "deadbeef", "a.amber", status=1)
        self.assertEqual(verdicts(report), ["not ok 1 - a"])
        self.assertRegex(report, "message: .*0xdeadbeef.*likely cause")

    def test_a_sweep_covers_every_cap_and_spills_more_at_the_low_ones(self):
        report = self.run_on_host("--sweep", KERNELS / "workloads/chacha20.amber")
        curve = [[int(n) for n in line.split()] for line in re.findall(r"^# +(\d+(?: +\d+){7})", report, re.MULTILINE)]
        self.assertEqual([point[0] for point in curve], list(range(curve[0][0], 65)))
        self.assertLessEqual(curve[0][0], 12)
        self.assertGreater(curve[0][-1], 0)
        self.assertEqual(curve[-1][-1], 0)
        self.assertIn("Result: PASS", self.prove(report))

    def test_executed_spills_and_fills_account_for_the_scratch_traffic(self):
        report = self.run_on_host("--max-regs", "12", KERNELS / "workloads/chacha20.amber")
        spills, fills, words = (int(re.search(rf" {key}: (\d+)", report)[1])
                                for key in ("executed_spills", "executed_fills", "scratch_words"))
        self.assertTrue(spills > 0 and fills > 0 and spills + fills <= words <= 4 * (spills + fills))

    def test_a_suite_keeps_its_options_and_the_command_overrides_them(self):
        self.qpurig("pack", "-o", "a.suite", "--v3d", "71", self.write("a.amber", PASSES))
        self.assertEqual(re.findall(r"v3d: (\d+)", self.run_on_host("a.suite", "a.amber")), ["71", "42"])
        self.assertIn("v3d: 42", self.run_on_host("--v3d", "42", "a.suite"))

    def test_a_suite_of_version_1_still_runs(self):
        self.assertEqual(verdicts(self.run_on_host(FILES / "version_1.suite")), ["ok 1 - everything", "ok 2 - int_copy"])

    def test_no_file_means_the_built_in_suite(self):
        self.assertEqual(verdicts(self.run_on_host("--only", "saxpy")), ["ok 1 - saxpy"])


if __name__ == "__main__":
    unittest.main()

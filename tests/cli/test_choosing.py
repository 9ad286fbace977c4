"""qpurig run from day to day: choosing tests, running them side by side, and the report for people."""

import os
import re
import resource
import signal
import subprocess
import unittest
from pathlib import Path
from xml.etree import ElementTree

from command import FAILS, FILES, KERNELS, PASSES, QPURIG, SOURCE, Case, rows, script, verdicts


def names(report):
    return [line.partition(" - ")[2] for line in verdicts(report)]


class Choosing(Case):
    def test_a_folder_stands_for_the_tests_below_it(self):
        for name in ("b.amber", "sub/a.amber", "a é.AMBER", ".hidden/x.amber", "notes.txt", "k.comp"):
            self.write(f"tests/{name}", PASSES)
        self.assertEqual(names(self.run_on_host("tests")), ["a é", "b", "a"])
        self.qpurig("pack", "-o", "tests/all.suite", "tests/")
        self.assertEqual(names(self.run_on_host("tests/all.suite")), names(self.run_on_host("tests")))
        os.mkdir("empty")
        self.assertIn("empty holds no .amber or .job file", self.qpurig("run", "empty", status=2).stderr)

    def test_patterns(self):
        for name in ("fft64", "fft8", "sort", "é1", "x[1]"):
            self.write(f"t/{name}.amber", PASSES)
        for pattern, wanted in (("fft*", ["fft64", "fft8"]), ("*t?,?1", ["fft8", "é1"]), ("[!e-g]*t", ["sort"]),
                                ("x[1]", ["x[1]"]), ("*f*f*4", ["fft64"])):
            self.assertEqual(names(self.run_on_host("--only", pattern, "t")), wanted)
        self.assertEqual(self.run_on_host("--skip", "fft*", "t").count("# SKIP"), 2)
        self.assertIn("no test 'z*'", self.qpurig("run", "--only", "z*", "t", status=2).stderr)

    def test_shards_share_the_tests(self):
        files = [self.write(f"{name}.amber", PASSES) for name in "abcde"]
        shares = [names(self.run_on_host("--shard", f"{number}/3", *files)) for number in (1, 2, 3)]
        self.assertEqual(shares, [["a", "d"], ["b", "e"], ["c"]])
        self.assertIn("1..0 # SKIP", self.run_on_host("--shard", "2/2", "a.amber"))
        for wrong in ("0/2", "3/2", "1", "a/b", "1/"):
            self.assertIn("--shard takes I/N", self.qpurig("run", "--shard", wrong, "a.amber", status=2).stderr)

    def test_namesakes_stay_apart(self):
        files = [self.write("x/t.amber", PASSES), self.write("y/t.amber", FAILS), "y/t.amber", self.write("u.amber", PASSES)]
        self.run_on_host("--tsv", "o.tsv", "--junit", "o.xml", *files, status=1)
        wanted = ["t (x/t.amber)", "t (y/t.amber)", "t (y/t.amber, 2)", "u"]
        self.assertEqual([row["test"] for row in rows(Path("o.tsv").read_text())], wanted)
        self.assertEqual([case.get("name") for case in ElementTree.parse("o.xml").iter("testcase")], wanted)

    def test_half_the_limit_of_small_jobs_fits(self):
        regions = "".join(f"region {page << 12:#x} 0x10000 other\ndata {page << 12:#x} 00000001\n"
                          for page in range(16, 96, 16))
        self.write("j.job", f"job 1\nv3d 42\n{regions}expect 0x10000 exact 00000001\n")
        self.qpurig("pack", "-o", "x.suite", *["j.job"] * 50000)
        self.assertLess(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, 900 << 10)


class Parallel(Case):
    def test_the_report_is_that_of_one_process(self):
        files = [self.write(f"{name}.amber", text) for name, text in
                 (("a", script()), ("b # SKIP", FAILS), ("c", script(groups=4000)), ("d", PASSES), ("e", "?"))]
        self.qpurig("pack", "-o", "x.suite", *files[:4])
        reports = [re.sub(r"compile_us: \d+|completed=\d|CSD_STATUS +\w+", "", self.run_on_host("-j", jobs, "--skip", "d", "x.suite", files[4], status=1))
                   for jobs in ("1", "2", "5")]
        self.assertEqual(reports[1:], reports[:1] * 2)

    def test_a_lost_worker_ends_the_run(self):
        with subprocess.Popen([QPURIG, "run", "--on", "host", "-j", "2", "--timeout", "100", *[FILES / "endless.job"] * 2],
                              text=True, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as command:
            next(line for line in command.stdout if line.startswith("# running"))
            workers = Path(f"/proc/{command.pid}/task/{command.pid}/children").read_text().split()
            os.kill(min(map(int, workers)), signal.SIGKILL)
            self.assertRegex(command.stdout.read(), "Bail out! .*killed")
        self.assertEqual(command.returncode, 2)
        self.assertFalse([worker for worker in workers if Path(f"/proc/{worker}").exists()])


class Brief(Case):
    def test_a_terminal_gets_a_line_for_each_test(self):
        files = [self.write("good.amber", script()), self.write("bad\x1b.amber", FAILS)]
        reader, writer = os.openpty()
        subprocess.run([QPURIG, "run", "--on", "host", *files], stdout=writer, check=False,
                       env={**os.environ, "TERM": "xterm", "NO_COLOR": "1"})
        shown = os.read(reader, 4096).decode()
        self.assertIn("[1/2] good\r\x1b[K", shown)
        lines = [line.rpartition("\x1b[K")[2] for line in shown.split("\r\n")]
        self.assertRegex(lines[3], r"^pass  good  model  4 threads +\d+ executed +\d+ cycles +0 spills")
        self.assertEqual(lines[4:6], ["FAIL  bad\\x1b  model", "      bad\\x1b.amber:3: buffer b, index 0: wanted 2, found 1"])
        self.assertRegex(lines[-3], "^1 passed, 1 failed, 0 skipped")

    def test_what_was_asked_for_is_shown(self):
        shown = self.run_on_host("--format", "brief", "--dump-buffer", "b", self.write("a.amber", script()))
        self.assertRegex(shown, r"pass  a .*\n.*\n      b\[0\]: 11 12 13 14\n")
        self.assertNotIn("\x1b", shown)


class Shaders(Case):
    def test_macros_and_folders_of_includes(self):
        self.write("one/step.h", "#define STEP FACTOR\n")
        self.write("two/step.h", "#error\n")
        source = SOURCE.replace("450\n", '450\n#extension GL_GOOGLE_include_directive : require\n#include "step.h"\n')
        self.write("a.amber", script(source.replace("+= step", "+= STEP"), expect="EXPECT b IDX 0 EQ 17"))
        self.run_on_host("-DFACTOR=7", "-I", "one", "-Itwo", "a.amber")
        self.assertIn("step.h", self.run_on_host("-DFACTOR=7", "a.amber", status=1))

    def test_a_higher_target_is_suggested_only_if_it_cures(self):
        source = SOURCE.replace("450\n", "450\n#extension GL_KHR_shader_subgroup_arithmetic : require\n")
        report = self.run_on_host(self.write("a.amber", script(source.replace("+= step", "+= subgroupAdd(step)"))), status=1)
        self.assertIn("it builds with TARGET_ENV vulkan1.1", report)
        report = self.run_on_host(self.write("a.amber", script(SOURCE.replace("const uint", "const unit"))), status=1)
        self.assertNotRegex(report, "TARGET_ENV|entry point")
        self.assertEqual(report.count("a.amber"), 1)

    def test_one_typo_is_one_error(self):
        complaint = self.qpurig("compile", self.write("a.comp", SOURCE.replace("+= step", "+= stpe")), status=1).stderr
        self.assertEqual(complaint, "qpurig: invalid: a.comp:5: 'stpe' : undeclared identifier\n")

    def test_only_a_missing_program_blames_its_package(self):
        self.write("a.comp", SOURCE)
        self.assertIn("glslang-tools", self.qpurig("compile", "a.comp", status=2, env={"PATH": "bin"}).stderr)
        self.write("bin/glslangValidator", "")
        complaint = self.qpurig("compile", "a.comp", status=2, env={"PATH": "bin"}).stderr
        self.assertIn("cannot run glslangValidator: Permission denied", complaint)
        self.assertNotIn("package", complaint)

    @unittest.skipUnless((Path(QPURIG).parent / "qpurig-glsl").exists(), "glslang's library is too old")
    def test_many_files_give_the_code_and_the_messages_of_each_alone(self):
        source = SOURCE.replace("+= step", "+= STEP + __LINE__")
        files = [self.write("typo.amber", script(SOURCE.replace("+= step", "+= stpe"))),
                 self.write("a.amber", script(source, expect="EXPECT b IDX 0 EQ 22")),
                 self.write("wild.amber", script(groups=4000)), KERNELS / "workloads/saxpy.amber"]

        def facts(*arguments, **more):
            done = subprocess.run([QPURIG, "run", "--on", "host", "-DSTEP=7", *arguments], capture_output=True, text=True,
                                  check=False, **more)
            return re.findall(r"(?:code_checksum|message): .*", done.stdout)
        self.assertEqual(facts(*files), [fact for file in files for fact in facts(file)])
        self.assertEqual(facts(*files[1:], env={"PATH": "absent"}), facts(*files)[1:])

    def test_the_ir_of_a_bare_shader_has_its_lines(self):
        self.assertIn(" line 5", self.qpurig("compile", "--dump", "ir", self.write("a.comp", SOURCE)).stdout)


if __name__ == "__main__":
    unittest.main()

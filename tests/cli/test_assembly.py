"""Kernels in assembly: jobs with names, the rules that `asm` reports, and the compiler's code as text."""

import re
import unittest
from pathlib import Path

from command import FILES, KERNELS, Case, rows, script, verdicts

ROOT = FILES.parents[2]
EXAMPLE = (ROOT / "examples/assembly/scale.job").read_text()


class Named(Case):
    def changed(self, old, new, status):
        self.assertIn(old, EXAMPLE)
        return self.run_on_host(self.write("a.job", EXAMPLE.replace(old, new, 1)), status=status)

    def test_the_tutorial_passes_and_is_the_manuals(self):
        report = self.run_on_host("--dump-buffer", "data", self.write("a.job", EXAMPLE))
        self.assertIn("# data[56]: 140.0 142.5 ", report)
        self.assertNotIn("warning", report)
        manual = (ROOT / "docs/assembly.md").read_text()
        self.assertIn(re.sub(r"(?m)^(?=.)", "    ", EXAMPLE.partition("\n")[2]), manual)

    def test_values_and_tolerances(self):
        self.assertIn("buffer data, index 1: wanted 2.5, found 3.0", self.changed("with 2.5", "with 3.0", 1))
        self.changed("expect data series 0 2.5", "expect data+4 within 0.1 values 2.45 5.05", 0)
        self.changed("expect data series 0 2.5", "expect data+4 within 0.1 values 2.45 5.15", 1)
        self.changed("run scale 4 with 2.5", "run scale 4 1 1 with 0x40a00000\nrun scale 4 with 0.5", 0)

    def test_a_workgroup_too_many_names_the_buffer(self):
        self.assertRegex(self.changed("scale 4", "scale 5", 1), "message: .*data")

    def test_mistakes_name_their_line(self):
        for old, new, message in (
                ("<- data", "<- date", "a.job:12: there is no buffer 'date'"),
                ("<- 0xffff", "", "a.job:8: the instruction takes 1 from the uniform stream, and has 0"),
                ("# the lane", "<- 1 #", "a.job:10: the instruction takes 0"),
                ("\nend\n", "\n<- 1\nend\n", "a.job:27: <- needs an instruction"),
                (" with 2.5", "", "a.job:29: the kernel scale takes 1 after `with`, and has 0"),
                ("threads 4", "threads 3", "a.job:7: threads takes 2 or 4"),
                ("workgroup 16", "workgroup 300", "a.job:29: a workgroup has 300"),
                ("run scale", "run skale", "a.job:29: wanted the name of a kernel above"),
                ("f32 64 series 0 1", "f32 2 values 1 2 3", "a.job:5: there are more values than the 2"),
                ("f32 64 series 0 1", "u32 64 fill 0.5", "a.job:5: wanted a 32-bit integer"),
                ("f32 64", "f32 0x40000000", "a.job:5: a buffer has from 1 to")):
            self.assertIn(message, self.changed(old, new, 1))


class Verbs(Case):
    def test_asm_reports_a_broken_rule_with_its_line(self):
        self.write("a.s", "# a root\nmov recip, r0\nmov r1, r4\n")
        done = self.qpurig("asm", "a.s")
        self.assertRegex(done.stderr, "warning: a.s:3: R13: ")
        self.assertEqual(len(done.stdout.split()), 2)
        self.assertEqual(self.qpurig("asm", "--strict", "a.s", status=1).stdout, "")

    def test_disasm_reads_a_job_in_either_style(self):
        self.write("a.amber", script())
        wanted = self.qpurig("compile", "--v3d", "71", "--dump", "asm", "a.amber").stdout.splitlines()[1:]
        for name in ("a.job", "a.s"):
            self.qpurig("compile", "--v3d", "71", "a.amber", "-o", name)
            found = self.qpurig("disasm", "--exact", name).stdout.splitlines()[1:]
            self.assertEqual(found, [line.partition("#")[0].rstrip() for line in wanted])
        self.assertEqual(self.qpurig("asm", "--v3d", "71", input="\n".join(found)).stderr, "")

    def test_the_compilers_assembly_runs_as_its_script_does(self):
        names = ("workloads/fft64_registers", "workloads/scan_blelloch", "features/dispatch_ping_pong")
        self.qpurig("pack", "-o", "all.suite", *(KERNELS / f"{name}.amber" for name in names))
        for version in ("42", "71"):
            for index, name in enumerate(names):
                self.qpurig("compile", "--v3d", version, KERNELS / f"{name}.amber", "-o", f"{index}.s")
            report = self.run_on_host("--v3d", version, "--tsv", "x.tsv", "all.suite", "0.s", "1.s", "2.s")
            self.assertNotIn("warning", report)
            executed = [row["executed"] for row in rows(Path("x.tsv").read_text())]
            self.assertEqual(executed[:3], executed[3:])

    def test_a_loop_can_be_given_another_uniform(self):
        self.qpurig("compile", KERNELS / "workloads/saxpy.amber", "-o", "a.s")
        edited, count = re.subn(r"(?m)^at_\d+:$", r"\g<0>\n    nop; nop; ldunifrf.rf30 <- 7\n    nop", Path("a.s").read_text())
        self.assertGreater(count, 0)
        self.assertEqual(verdicts(self.run_on_host(self.write("a.s", edited))), ["ok 1 - a"])


if __name__ == "__main__":
    unittest.main()

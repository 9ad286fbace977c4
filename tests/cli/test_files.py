"""Usage, files as people save them, hostile names, limits, and output files."""

import os
import re
import resource
import signal
import unittest
from pathlib import Path
from xml.etree import ElementTree

from command import FAILS, FILES, PASSES, SOURCE, Case, rows, script, verdicts


class Usage(Case):
    def test_every_verb_has_help(self):
        verbs = re.findall(r"^  (\w+)  ", self.qpurig("--help").stdout, re.MULTILINE)
        self.assertLessEqual({"run", "stats", "compile", "compare", "pack", "asm", "disasm"}, set(verbs))
        for verb in verbs:
            self.assertTrue(self.qpurig(verb, "--help").stdout.startswith(f"Usage: qpurig {verb} "))
        self.assertEqual(self.qpurig("help", "run").stdout, self.qpurig("run", "-h").stdout)
        self.assertRegex(self.qpurig("--version").stdout, r"^qpurig \d+\.\d+\.\d+\n")

    def test_the_manual_has_every_verb_and_flag(self):
        manual = (FILES.parents[2] / "docs/commands.md").read_text()
        for verb in re.findall(r"^  (\w+)  ", self.qpurig("--help").stdout, re.MULTILINE):
            self.assertIn(f"qpurig {verb}", manual)
            for flag in re.findall(r"^  (?:-\w, )?(--[\w-]+)", self.qpurig(verb, "--help").stdout, re.MULTILINE):
                self.assertIn(flag, manual)

    def test_bad_usage_gives_2(self):
        for arguments, message in (((), "Usage"), (("frob",), "no verb 'frob'"), (("run", "--frob"), "no option --frob"),
                                   (("run", "-z"), "no option -z"), (("run", "--ra"), "--ra needs a value"),
                                   (("run", "--fast=1"), "--fast takes no value"), (("run", "--v3d", "33"), "42 or 71"),
                                   (("run", "--baud", "x"), "--baud"), (("run", "--only", "z"), "no test 'z'"),
                                   (("stats",), "needs a file"), (("stats", "--sweep", "a"), "no option --sweep"),
                                   (("compile", "a", "b"), "'b'"), (("compile", "--dump", "x", "a"), "ir, vir or asm"),
                                   (("pack", "a"), "needs -o")):
            self.assertIn(message, self.qpurig(*arguments, status=2).stderr)


class Input(Case):
    def test_files_as_people_save_them_give_the_same_result(self):
        clean = script(expect="EXPECT b IDX 0 \\\n EQ 11 12 13 15")
        forms = {"clean": clean, "crlf": clean.replace("\n", "\r\n"), "cr": clean.replace("\n", "\r"),
                 "bom": "\ufeff" + clean, "unended": clean.rstrip(), "tabs": clean.replace(" b ", "\tb\t"),
                 "trailing": clean.replace("END\n", "END \t\n").replace("\\\n", "\\ \n"), "mes tests/été 1": clean}
        report = self.run_on_host(*(self.write(f"{name}.amber", text) for name, text in forms.items()), status=1)
        self.assertEqual(report.count(".amber:15: buffer b, index 3: wanted 15, found 14"), len(forms))
        self.assertEqual(verdicts(report)[-1], "not ok 8 - été 1")
        self.qpurig("stats", self.write("a.COMP", "\ufeff" + SOURCE.replace("\n", "\r\n")))

    def test_utf_16_is_named(self):
        self.assertIn("UTF-16", self.run_on_host(self.write("a.amber", PASSES.encode("utf-16")), status=1))

    def test_hostile_names_break_no_report(self):
        names = ["a # SKIP", "b # TODO", "<c>&'\"", "d\\", "e\nok 9 - f", "g\th", '"i', "j: k", "l%s%n", "-m", "\\x41"]
        files = [self.write(f"./{name}.amber", FAILS) for name in names] + [self.write(os.fsdecode(b"n\xff.amber"), FAILS)]
        report = self.run_on_host("--tsv", "out.tsv", "--junit", "out.xml", *files, status=1)
        self.assertEqual(len(verdicts(report)), len(files))
        self.assertIn(f"Failed tests:  1-{len(files)}\n", self.prove(report))
        table = rows(Path("out.tsv").read_text())
        self.assertEqual({row["result"] for row in table}, {"fail"})
        escaped = [name.replace("\n", "\\x0a").replace("\t", "\\x09").replace('"i', "\\x22i") for name in names]
        self.assertEqual([row["test"] for row in table], [*escaped, "n\\xff"])
        cases = ElementTree.parse("out.xml").iter("testcase")
        self.assertEqual([case.get("name") for case in cases], [*names, "n\\xff"])

    def test_input_past_a_limit_is_refused(self):
        with open("huge.amber", "wb") as huge:
            huge.truncate(1 << 33)
        many = "#!amber\n" + "".join(f"BUFFER b{i} DATA_TYPE int8 DATA 1 END\n" for i in range(1001))
        nested = "#!amber\nSTRUCT s0\nint8 a\nEND\n" + "".join(f"STRUCT s{i + 1}\ns{i} a\ns{i} b\nEND\n" for i in range(60))
        report = self.run_on_host("huge.amber", self.write("many.amber", many), self.write("nested.amber", nested), status=1)
        for message in ("limit of 128 MiB", "many.amber:1002: the limit is 1000 buffers", "4096 scalars"):
            self.assertIn(message, report)
        self.assertIn("16 MiB", self.qpurig("stats", self.write("a.spv", bytes(17 << 20)), status=1).stdout)


class Output(Case):
    def test_a_failed_write_leaves_the_file_untouched(self):
        def fill_disk():
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (50, 50))

        self.write("out.tsv", "precious")
        done = self.qpurig("run", "--on", "host", "--tsv", "out.tsv", self.write("a.amber", PASSES), status=2,
                           preexec_fn=fill_disk)
        self.assertIn("cannot write out.tsv", done.stderr)
        self.assertEqual(Path("out.tsv").read_text(), "precious")
        self.assertEqual(sorted(os.listdir()), ["a.amber", "out.tsv"])

    def test_a_malformed_file_leaves_the_suite_untouched(self):
        self.qpurig("pack", "-o", self.write("a.suite", "precious"), self.write("a.amber", "nonsense"), status=1)
        self.assertEqual(Path("a.suite").read_text(), "precious")

    def test_an_input_is_never_the_output(self):
        self.write("a.amber", PASSES)
        for arguments in (("run", "--on", "host", "--tsv"), ("run", "--on", "host", "--junit"), ("pack", "-o")):
            self.assertIn("a.amber", self.qpurig(*arguments, "./a.amber", "a.amber", status=2).stderr)
        self.write("b.amber", PASSES)
        self.qpurig("run", "--on", "host", "--tsv", "a.amber", "b.amber", status=2)
        self.assertEqual(Path("a.amber").read_text(), PASSES)

    def test_links_and_modes_are_kept(self):
        Path(self.write("real.tsv", "old")).chmod(0o640)
        Path("link.tsv").symlink_to("real.tsv")
        self.run_on_host("--tsv", "link.tsv", self.write("a.amber", PASSES))
        self.assertTrue(Path("link.tsv").is_symlink())
        self.assertEqual(Path("real.tsv").stat().st_mode & 0o777, 0o640)
        self.assertEqual(len(rows(Path("real.tsv").read_text())), 1)
        self.assertIn("\na\tpass\t", self.run_on_host("--tsv", "/dev/stdout", "a.amber"))


if __name__ == "__main__":
    unittest.main()

"""qpurig compare."""

import unittest

from command import Case

BEFORE = "test\tresult\tthreads\texecuted\tspills\na\tpass\t2\t100\t\nb\tpass\t4\t1000\t\ngone\tpass\t4\t5\t\n"


def after(a=50, b=1000, result="pass"):
    return f"executed\ttest\tthreads\tresult\tspills\n{b}\tb\t4\t{result}\t3\n{a}\ta\t4\tpass\t0\n"


def whole(**changes):
    return after(**changes) + "5\tgone\t4\tpass\t0\n"


def of_gpus(*rows):
    return "kernel\tinst\tv3d\tstage\n" + "".join("\t".join(row.split()) + "\n" for row in rows)


class Compare(Case):
    def compare(self, text, *options, status=0):
        return self.qpurig("compare", *options, self.write("a.tsv", BEFORE), self.write("b.tsv", text), status=status)

    def test_columns_and_rows_are_found_by_name(self):
        output = self.compare(after(a=25, b=1100)).stdout
        self.assertRegex(output, r"executed +1100 +1125 +\+2.27% +0.524 +1 +1\n")
        self.assertRegex(output, r"threads +6 +8 +\+33.33% +1.414 +1 +0\n")
        self.assertIn("b: 1000 to 1100 (+10.00%)", output)
        self.assertIn("most helped in executed:\n  a: 100 to 25 (-75.00%)", output)
        self.assertIn("only before: gone", output)
        self.assertNotIn("spills", output)

    def test_fail_over(self):
        self.compare(after(a=1000))
        self.compare(whole(), "--fail-over", "0")
        self.compare(whole(a=105, b=1050), "--fail-over", "5")
        self.assertIn("total of executed", self.compare(whole(b=1200), "--fail-over", "5%", status=1).stderr)
        self.assertIn("geometric mean", self.compare(whole(a=130), "--fail-over", "5", status=1).stderr)
        self.assertIn("broken: b", self.compare(whole(result="fail"), "--fail-over", "50", status=1).stdout)

    def test_what_has_vanished_is_a_regression(self):
        self.assertIn("before are missing", self.compare(after(), "--fail-over", "50", status=1).stderr)
        self.assertIn("figure for executed", self.compare(whole(b=""), "--fail-over", "50", status=1).stderr)

    def test_a_single_row_can_fail(self):
        self.compare(whole(a=110, b=500), "--fail-over", "0", "--fail-over-row", "10")
        done = self.compare(whole(a=111, b=500), "--fail-over-row", "10", status=1)
        self.assertIn("executed of a rose from 100 to 111", done.stderr)

    def test_gpus_and_stages_are_not_mixed(self):
        older, newer = self.write("42.tsv", of_gpus("k 10 42 compute")), self.write("71.tsv", of_gpus("k 9 71 compute"))
        self.assertIn("42.tsv is for V3D 4.2, and 71.tsv for V3D 7.1", self.qpurig("compare", older, newer).stderr)
        self.qpurig("compare", "--fail-over", "5", older, newer, status=2)
        rows = ("k 10 42 vertex", "k 20 71 vertex", "k 30 71 fragment")
        self.qpurig("compare", "--fail-over-row", "0", self.write("x.tsv", of_gpus(*rows)),
                    self.write("y.tsv", of_gpus(*reversed(rows))))
        done = self.qpurig("compare", self.write("old.tsv", "kernel\tinst\nk\t10\n"), newer)
        self.assertIn("71.tsv is for V3D 7.1, and old.tsv does not say", done.stderr)

    def test_a_spreadsheets_file_reads_the_same(self):
        saved = "\ufeff" + after().replace("executed", "Executed").replace("\tb\t", '\t"b"\t').replace("\n", "\t\r\n") + "\r\n"
        self.assertEqual(self.compare(saved).stdout, self.compare(after()).stdout)

    def test_bad_files_are_named(self):
        for text, message in (("", "b.tsv: the file is empty"), ("test,executed\na,1\n", "no column 'kernel' or 'test'"),
                              (after(a="1,5"), "b.tsv:3: wanted a number without separators for executed, found '1,5'"),
                              (after(a="4.924"), "found '4.924'"), (after(result="good"), "b.tsv:2: wanted ok, pass"),
                              ("kernel\tinst\tstatus\nz\t1\tok\n", "no kernel or test in common"),
                              (after() + "7\tc", "b.tsv:4: the row is cut short")):
            self.assertIn(message, self.compare(text, status=2).stderr)


if __name__ == "__main__":
    unittest.main()

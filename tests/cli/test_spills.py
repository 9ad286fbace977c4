"""qpurig spills, and the kernels for spill bugs under each allocator."""

import html.parser
import os
import re
import shutil
import subprocess
import unittest
from pathlib import Path

from command import KERNELS, SOURCE, Case, rows, script

# `sums` is carried round the loop at line 10, and `kept` waits for the end of it.
HEAVY = """#version 450
layout(local_size_x = 4) in;
layout(binding = 0) buffer B { uint b[]; };
void main() { // <b>&"é\x1b[2J</div></script>
  uint i = gl_GlobalInvocationID.x, kept = b[i];
  uint sums[80];
  FILL
  for (uint round = 0u; round < b[3] - 10u; round++) {
    STEP
  }
  barrier();
  b[i] = kept + 1u + ((SUM) == 1u ? 1u : 0u);
}
""".replace("FILL", "".join(f"sums[{k}] = i + {k}u; " for k in range(80))).replace(
    "STEP", "".join(f"sums[{k}] += sums[{(k + 40) % 80}] >> 1u; " for k in range(80))).replace(
    "SUM", " | ".join(f"sums[{k}]" for k in range(80))).replace("kept = b[i]", "kept = atomicAdd(b[i], 0u)")

ARRAYS = """#version 450
#extension GL_EXT_control_flow_attributes : enable
layout(local_size_x = 4) in;
layout(binding = 0) buffer B { uint b[]; };
void main() {
  uint by_data[40], by_counter[40];
  [[dont_unroll]] for (uint k = 0u; k < 40u; k++) { by_data[k] = b[k]; by_counter[k] = b[k + 1u]; }
  b[0] = by_data[b[1]] + by_counter[7];
}
"""


class Page(html.parser.HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(text)

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))

    def handle_data(self, data):
        self.text += data

    def with_class(self, name):
        return [(tag, attrs) for tag, attrs in self.tags if name in (attrs.get("class") or "").split()]


class Spills(Case):
    def heavy(self):
        return self.write("heavy.amber", script(HEAVY))

    def test_it_names_the_peak_the_variables_and_what_must_go(self):
        report = self.qpurig("spills", "--v3d", "71", self.heavy()).stdout
        peak, line = map(int, re.search(r"peaks at (\d+) live values, at heavy.amber:(\d+)\.", report).groups())
        self.assertIn(line, (10, 11))
        self.assertRegex(report, rf"\n> +{line} +{peak} #+!+ \| ")
        self.assertRegex(report, r"Live at the peak: sums 8\d, ")
        self.assertRegex(report, r"\n  sums .* carried in memory round the loop at line 10\n")
        self.assertRegex(report, r"\n  kept .* not read in the loop at line 10\n")
        to_go = [int(count) for count in re.findall(r"about (\d+) values must go", report)]
        self.assertIn(to_go[0], (peak - 64, peak - 63))
        self.assertEqual(to_go[1], to_go[0] + 32)
        self.assertNotIn("\x1b", report)

    def test_the_costs_of_the_variables_add_up_to_those_of_a_run(self):
        for allocator in ("ssa", "graph"):
            report = self.qpurig("spills", "--ra", allocator, self.heavy()).stdout
            self.run_on_host("--ra", allocator, "--tsv", "run.tsv", "heavy.amber")
            run = rows(Path("run.tsv").read_text(encoding="utf-8"))[0]
            table = re.findall(r"^  \S.{25} +(\d+) +(\d+) +(\d+)  ", report, re.MULTILINE)
            totals = [str(sum(int(row[column]) for row in table)) for column in range(3)]
            self.assertEqual(totals, [run["spills"], run["fills"], run["scratch_words"]], report)

    def test_of_two_loops_that_carry_a_variable_it_blames_the_one_with_the_spills(self):
        # The split inner loop, at line 38, keeps its sums in registers; the outer one parks them between its parts.
        report = self.qpurig("spills", KERNELS / "workloads/sgemm_tile8x8.amber").stdout
        self.assertEqual(set(re.findall(r"carried in memory round the loop at line (\d+)", report)), {"32"})

    def test_it_says_what_keeps_an_array_in_scratch(self):
        report = self.qpurig("spills", self.write("arrays.comp", ARRAYS)).stdout
        self.assertIn("Nothing is spilled.", report)
        self.assertIn("by_data (160 bytes, 1 load, 1 store): its index at line 8 is known only at run time.", report)
        self.assertIn("by_counter (160 bytes, 1 load, 1 store): its index at line 7 follows a loop at line 7", report)

    def test_without_a_passing_script_the_counts_are_static(self):
        self.assertIn("No executed counts: the file has no script", self.qpurig("spills", self.write("a.comp", HEAVY)).stdout)
        failing = self.write("b.amber", script(HEAVY, expect="EXPECT b IDX 0 EQ 0"))
        self.assertIn("No executed counts: ", self.qpurig("spills", failing, status=1).stdout)
        faulting = self.write("c.amber", script(groups=4000, expect=""))
        self.assertIn("the script fails: c.amber", self.qpurig("spills", faulting, status=1).stderr)

    def test_an_empty_kernel_has_a_report(self):
        empty = self.write("empty.comp", "#version 450\nvoid main() {}\n")
        self.assertIn("Nothing is spilled.", self.qpurig("spills", "--html", "empty.html", empty).stdout)

    def test_a_refusal_leaves_the_page_untouched(self):
        self.write("page.html", "old")
        self.assertIn("peaks at", self.qpurig("spills", "--no-spills", "--html", "page.html", self.heavy(), status=1).stderr)
        self.qpurig("spills", "--html", "page.html", "missing.amber", status=2)
        self.qpurig("spills", "--html", "heavy.amber", self.write("light.comp", SOURCE), status=2)
        self.assertEqual(Path("page.html").read_text(encoding="utf-8"), "old")

    def test_the_page_is_whole_and_keeps_text_as_text(self):
        name = self.write("<i>é & co.amber", b"\xef\xbb\xbf" + script(HEAVY).replace("\n", "\r\n").encode())
        report = self.qpurig("spills", "--html", "page.html", name).stdout
        page = Page(Path("page.html").read_text(encoding="utf-8"))
        self.assertIn("<i>é & co", page.text)
        self.assertEqual([attrs["id"] for tag, attrs in page.tags if tag == "article"], ["ssa0", "graph0"])
        self.assertIn("the trivial allocator needs", page.text)
        self.assertEqual([tag for tag, _ in page.tags if tag in ("i", "script")], ["script"])
        self.assertFalse([attrs for _, attrs in page.tags if "src" in attrs or "href" in attrs])
        marked = [tag for tag, _ in page.with_class("spill")]
        self.assertEqual(marked.count("rect"), marked.count("div"))
        self.assertGreater(marked.count("rect"), int(re.search(r"has (\d+) spills", report)[1]))

    @unittest.skipUnless(shutil.which("chromium"), "Chromium is not installed")
    def test_clicks_switch_the_allocator_and_link_source_to_assembly(self):
        self.qpurig("spills", "--html", "page.html", self.heavy())
        clicks = """<script>document.querySelector('[value=graph0]').click();
                    document.querySelector('#graph0 .source [data-line="14"]').click();</script>"""
        self.write("page.html", Path("page.html").read_text(encoding="utf-8") + clicks)
        flags = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
                 "--disable-component-update", "--disable-sync", "--user-data-dir=profile"]
        flags += ["--no-sandbox"] if os.geteuid() == 0 else []
        shown = subprocess.run(["chromium", *flags, "--dump-dom", Path("page.html").resolve().as_uri()],
                               capture_output=True, encoding="utf-8", timeout=300, check=True).stdout
        self.assertEqual(["hidden" in attrs for tag, attrs in Page(shown).tags if tag == "article"], [True, False])
        marked = Page(shown[shown.index('id="graph0"'):]).with_class("on")
        self.assertGreater(len(marked), 2)
        self.assertEqual({attrs["data-line"] for _, attrs in marked}, {"14"})

    def test_the_kernels_for_spill_bugs_spill_and_pass(self):
        self.qpurig("pack", "-o", "bugs.suite", *sorted(map(str, KERNELS.glob("features/spill_*.amber"))))
        for version in ("42", "71"):
            for allocator in ("ssa", "graph"):
                for cap in ([], ["--max-regs", "12"], ["--threads", "4", "--force-spills", "8"]):
                    self.run_on_host("--v3d", version, "--ra", allocator, *cap, "--tsv", "run.tsv", "bugs.suite")
                    table = rows(Path("run.tsv").read_text(encoding="utf-8"))
                    self.assertEqual([row["result"] for row in table if int(row["spills"]) > 0], ["pass"] * 5)


if __name__ == "__main__":
    unittest.main()

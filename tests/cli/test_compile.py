"""qpurig stats and qpurig compile."""

import re
import subprocess
import unittest
from pathlib import Path

from command import KERNELS, SKIPS, SOURCE, Case, rows, script, verdicts

COLUMNS = ("kernel inst threads loops uniforms max_temps spills fills sfu_stalls nops scratch_bytes compile_us status "
           "v3d stage")
GRAPHICS = {
    "vert": "layout(location = 0) in vec4 at; void main() { gl_Position = at; }",
    "geom": "layout(points) in; layout(points, max_vertices = 1) out;\n"
            "void main() { gl_Position = gl_in[0].gl_Position; EmitVertex(); }",
    "frag": "layout(location = 0) in vec4 tint; layout(location = 0) out vec4 colour;\n"
            "void main() { colour = interpolateAtOffset(tint, vec2(0.25)); }",
}
PIPELINE = """#!amber
SHADER vertex v PASSTHROUGH
SHADER fragment f GLSL
#version 450
%s
END
BUFFER frame FORMAT B8G8R8A8_UNORM
PIPELINE graphics p
ATTACH v
ATTACH f
FRAMEBUFFER_SIZE 8 8
BIND BUFFER frame AS color LOCATION 0
END
""" % GRAPHICS["frag"]


class Compile(Case):
    def test_stats_takes_scripts_sources_and_modules(self):
        subprocess.run(["glslangValidator", "-V", self.write("b.comp", SOURCE), "-o", "c.spv"], check=True,
                       capture_output=True)
        table = rows(self.qpurig("stats", self.write("a.amber", script()), "b.comp", "c.spv").stdout)
        self.assertEqual(list(table[0]), COLUMNS.split())
        self.assertEqual([(row["kernel"], row["status"]) for row in table], [("a", "ok"), ("b", "ok"), ("c", "ok")])
        self.assertEqual(len({row["inst"] for row in table}), 1)
        self.assertTrue(all(int(row["compile_us"]) > 0 for row in table))

    def test_stats_has_a_row_for_each_entry_point(self):
        for name in ("first", "second"):
            subprocess.run(["glslangValidator", "-V", self.write("a.comp", SOURCE), "--source-entrypoint", "main",
                            "-e", name, "-o", f"{name}.spv"], check=True, capture_output=True)
        subprocess.run(["spirv-link", "first.spv", "second.spv", "-o", "both.spv"], check=True)
        table = rows(self.qpurig("stats", "both.spv").stdout)
        self.assertEqual([(row["kernel"], row["status"]) for row in table],
                         [("both:first", "ok"), ("both:second", "ok")])
        self.assertEqual([row["kernel"] for row in rows(self.qpurig("stats", "--entry", "second", "both.spv").stdout)],
                         ["both"])

    def graphics_files(self):
        return [self.write(f"a.{stage}", f"#version 450\n{text}\n") for stage, text in GRAPHICS.items()]

    def test_stats_has_a_row_for_each_program(self):
        table = rows(self.qpurig("stats", "--v3d", "71", *self.graphics_files(), self.write("b.amber", PIPELINE)).stdout)
        self.assertEqual([row["stage"] for row in table], ["vertex_bin", "vertex", "geometry_bin", "geometry", "fragment",
                                                           "vertex_bin", "vertex", "fragment"])
        self.assertEqual({(row["status"], row["v3d"]) for row in table}, {("ok", "71")})
        self.assertEqual([row["compile_us"] == "0" for row in table[5:]], [False, True, True])

    def test_a_module_gives_each_of_its_stages(self):
        vertex, _, fragment = self.graphics_files()
        for source, name in ((vertex, "first"), (fragment, "second")):
            subprocess.run(["glslangValidator", "-V", source, "--source-entrypoint", "main", "-e", name, "-o",
                            f"{name}.spv"], check=True, capture_output=True)
        subprocess.run(["spirv-link", "first.spv", "second.spv", "-o", "both.spv"], check=True)
        for options, stages in (((), ["vertex_bin", "vertex", "fragment"]), (("--entry", "second"), ["fragment"])):
            self.assertEqual([row["stage"] for row in rows(self.qpurig("stats", *options, "both.spv").stdout)], stages)

    def test_compile_shows_graphics_but_makes_no_job_of_it(self):
        printed = self.qpurig("compile", self.write("a.amber", PIPELINE)).stdout
        self.assertEqual(re.findall(r"MESA_SHADER_(\w+)", printed), ["VERTEX_BIN", "VERTEX", "FRAGMENT"])
        self.assertIn("only compute kernels", self.qpurig("compile", "a.amber", "-o", "a.job", status=1).stderr)

    def test_spills_reports_on_each_program(self):
        report = self.qpurig("spills", self.write("a.amber", PIPELINE)).stdout
        self.assertEqual(re.findall(r"^a \((\w+)\)", report, re.M), ["vertex_bin", "vertex", "fragment"])

    def test_kernels_are_named_as_in_mesas_figures(self):
        table = rows(self.qpurig("stats", KERNELS / "features/dispatch_ping_pong.amber",
                                 KERNELS / "features/spec_workgroup_size.amber").stdout)
        self.assertEqual([row["kernel"] for row in table], ["dispatch_ping_pong:blur", "dispatch_ping_pong:gather",
                                                            *(f"spec_workgroup_size@p{i}" for i in range(3))])

    def test_refusals_name_their_cause(self):
        wide = self.write("wide.comp", SOURCE.replace("x = 4", "x = 512"))
        files = [wide, self.write("patches.amber", SKIPS), self.write("short.spv", b"\3\2\x23\7\0")]
        table = rows(self.qpurig("stats", "--limits", "v3dv", *files, status=1).stdout)
        for row, status in zip(table, ("refused: .*512.*256", "refused: .*tessellation", "invalid: short.spv: "), strict=True):
            self.assertRegex(row["status"], f"^{status}")
        self.assertRegex(self.qpurig("compile", "--limits", "v3dv", wide, status=1).stderr, "refused: wide.comp: .*512")
        self.qpurig("stats", "missing.spv", status=2)
        self.qpurig("compile", "missing.spv", status=2)

    def test_dumps(self):
        self.qpurig("pack", "-o", "a.suite", self.write("a.amber", script()))
        dumps = {kind: self.qpurig("compile", "--dump", kind, "a.suite").stdout for kind in ("ir", "vir", "asm")}
        self.assertEqual(len(set(dumps.values())), 3)
        instructions = int(re.search(r"(\d+) inst,", self.qpurig("compile", "a.suite").stdout)[1])
        self.assertEqual(len(self.qpurig("asm", input=dumps["asm"]).stdout.splitlines()), instructions)

    def test_a_job_runs_with_the_counts_of_its_script(self):
        sources = [KERNELS / "workloads/sgemm_tile8x8.amber", KERNELS / "features/dispatch_chain.amber"]
        for source, version in zip(sources, ("71", "42")):
            self.qpurig("pack", "--v3d", version, "-o", "a.suite", source)
            self.qpurig("compile", "a.suite", "-o", "a.job")
            self.assertEqual(len(verdicts(self.run_on_host("--tsv", "out.tsv", "a.suite", "a.job"))), 2)
            ours, job = rows(Path("out.tsv").read_text())
            for column in ("result", "threads", "executed", "scratch_words", "tmu_lookups"):
                self.assertEqual(ours[column], job[column])
            self.assertEqual((job["spills"], job["fills"]), ("", ""))

    def test_a_kernel_alone_gives_a_job_too(self):
        self.qpurig("compile", self.write("a.comp", SOURCE), "-o", "a.job")
        self.assertIn(": 0x00000001 0x00000001", self.run_on_host("--dump-buffer", "set0_binding0_0", "a.job"))

    def test_a_refused_job_leaves_the_output_untouched(self):
        self.write("a.job", "precious")
        done = self.qpurig("compile", self.write("a.amber", script(expect="EXPECT b IDX 0 NE 0")), "-o", "a.job", status=1)
        self.assertIn("refused: a.amber:15: a job cannot hold an EXPECT with NE", done.stderr)
        self.assertEqual(Path("a.job").read_text(), "precious")


if __name__ == "__main__":
    unittest.main()

"""Finding the bug and the time: what faults say, --check, debugPrintfEXT, --trace and profile."""

import re
import unittest
from pathlib import Path

from command import FILES, KERNELS, Case

HEAD = """#!amber
SHADER compute s GLSL TARGET_ENV vulkan1.1
#version 450
#extension GL_EXT_debug_printf : enable
#extension GL_KHR_shader_subgroup_basic : enable
#extension GL_EXT_shader_8bit_storage : enable
layout(local_size_x = {size}) in;
layout(binding = 0) {qualifier} buffer Data {{ uint data[]; }};
layout(binding = 1) coherent buffer Flags {{ uint flag, total; uint8_t bytes[64]; }};
shared uint tile[64];
uint l = gl_LocalInvocationIndex, g = gl_GlobalInvocationID.x;
"""
TAIL = """END
BUFFER data DATA_TYPE uint32 SIZE {words} SERIES_FROM 0 INC_BY 1
BUFFER flags DATA_TYPE uint32 SIZE 18 FILL 0
PIPELINE compute p
  ATTACH s
  BIND BUFFER data AS storage DESCRIPTOR_SET 0 BINDING 0
  BIND BUFFER flags AS storage DESCRIPTOR_SET 0 BINDING 1
END
RUN p {groups} 1 1
"""
DRAW = """#!amber
SHADER vertex v GLSL
#version 450
#extension GL_EXT_debug_printf : enable
layout(location = 0) in vec4 p;
void main() { gl_Position = p; if (gl_VertexIndex == 0) debugPrintfEXT("first"); }
END
SHADER fragment f GLSL
#version 450
#extension GL_EXT_debug_printf : enable
layout(location = 0) out vec4 c;
void main() {
    uvec2 at = uvec2(gl_FragCoord.xy);
    if (at == uvec2(3, 4)) debugPrintfEXT("at %v2u", at);
    float a[4] = float[](1., 2., 3., 4.);
    c = vec4(a[at == uvec2(90, 7) ? INDEX : at.y % 4u]);
}
END
BUFFER frame FORMAT B8G8R8A8_UNORM
PIPELINE graphics g
  ATTACH v
  ATTACH f
  FRAMEBUFFER_SIZE 96 8
  BIND BUFFER frame AS color LOCATION 0
END
RUN g DRAW_RECT POS 0 0 SIZE 96 8
"""


def kernel(body, size=64, groups=1, words=256, qualifier="", before=""):
    return (HEAD.format(size=size, qualifier=qualifier) + before + "void main() {\n" + body + "\n}\n"
            + TAIL.format(groups=groups, words=words))


def drawing(body):
    return f"""#!amber
SHADER vertex place PASSTHROUGH
SHADER fragment paint GLSL
#version 450
layout(location = 0) out vec4 colour;
void main() {{
{body}
}}
END
PIPELINE graphics p
  ATTACH place
  ATTACH paint
  FRAMEBUFFER_SIZE 64 64
END
RUN p DRAW_RECT POS 0 0 SIZE 64 64
"""


def marked(text):
    """The numbers of the lines that say FAULT."""
    return [number for number, line in enumerate(text.splitlines(), 1) if "// FAULT" in line]


class Debugging(Case):
    def messages(self, texts, *options):
        """Runs scripts that must all fail, in one command."""
        names = [self.write(f"k{number}.amber", text) for number, text in enumerate(texts)]
        report = self.run_on_host(*options, *names, status=1)
        found = re.findall(r'^  message: "(.*)"$', report, re.M)
        self.assertEqual(len(found), len(texts), re.findall(r"^ok .*", report, re.M))
        return found

    def assert_blames(self, message, text, words):
        """The message starts with one marked line, names any other, and has the words."""
        first = int(re.match(r"k\d+\.amber:(\d+): ", message)[1])
        own = message.split("; on the GPU")[0].split("; run from")[0]
        self.assertEqual({first, *map(int, re.findall(r"line (\d+)", own))}, set(marked(text)), message)
        self.assertRegex(own, words)
        self.assertRegex(own, r"invocation \(\d+, 0, 0\)")
        self.assertEqual(message.count(".amber"), 1)

    def all_blame(self, cases, *options):
        for version in ("42", "71"):
            found = self.messages([text for text, _ in cases], "--v3d", version, *options)
            for message, (text, words) in zip(found, cases, strict=True):
                with self.subTest(version=version, words=words):
                    self.assert_blames(message, text, words)

    def test_faults_name_their_line_and_invocation(self):
        self.all_blame([
            (kernel("data[l + 200u] = 1u; // FAULT"), r"\(56, 0, 0\) writes byte 1024 of buffer data, which has 1024"),
            (kernel("uint x = data[l + 200u]; // FAULT\nflag = 0u;\ndata[l] = x; // FAULT"),
             r"\(56, 0, 0\) reads past the end of buffer data, which has 1024"),
            (kernel("uint s = 0u;\nfor (int k = 0; k < 9000; k++) s += data[k]; // FAULT\ntotal = s;", words=2048,
                    qualifier="readonly"), "of buffer data, which has 8192"),
            (kernel("data[l] = 1u; // FAULT", size=512), r"\(0, 0, 0\) or another in its lane writes byte 1024"),
            (kernel("data[l] = data[l + 100000000u]; // FAULT"), "reads far outside"),
            (kernel("uint x = tile[l]; // FAULT\nbarrier();\ndata[l] = x; // FAULT"), "shared memory that its workgroup"),
            (kernel("if (l >= 20u) return;\ntile[l] = l;\nbarrier(); // FAULT\ndata[l] = tile[19u - l];"),
             r"have returned without reaching it, among them invocation \(32, 0, 0\)"),
        ])

    def test_a_timeout_names_the_loop_that_does_not_end(self):
        self.all_blame([
            (kernel("uint a = l;\nwhile (a != 5u && l == 37u) { // FAULT\nfor (uint k = 0u; k < data[9]; k++)\n"
                    "a += data[0] * k;\na *= data[1];\n}\ndata[l + 64u] = a;"), r"timeout: invocation \(37, 0, 0\)"),
            (kernel("uint a = l;\nfor (uint k = 0u; k < data[9]; k++) {\nfor (uint j = 1u; j != 0u; j += data[0]) // FAULT\n"
                    "a ^= j;\n}\ndata[l + 64u] = a;"), "timeout: .* still in this loop"),
        ], "--timeout", "0.2")

    def test_a_timeout_names_a_fragment_shaders_loop(self):
        text = drawing("float x = gl_FragCoord.x;\nwhile (x > 0.0)\nx = x * 0.5 + 1.0;\ncolour = vec4(x);")
        (message,) = self.messages([text], "--timeout", "0.1")
        self.assertRegex(message, r"^k0\.amber:8: timeout: the fragment at .* is still in this loop")

    def test_a_shader_in_its_own_file_is_named_and_an_included_function_is_its_call(self):
        source = kernel("put(l);", before='#extension GL_GOOGLE_include_directive : enable\n#include "put.glsl"\n')
        shader, rest = source.split("\n", 2)[2].split("END\n", 1)
        self.write("put.glsl", "\n" * 40 + "void put(uint i) { data[i + 200u] = 1u; }\n")
        self.write("s.comp", shader)
        (message,) = self.messages(["#!amber\nSHADER compute s GLSL TARGET_ENV vulkan1.1 FILE s.comp\n" + rest])
        self.assertRegex(message, r"^s\.comp:13: invocation \(56, 0, 0\) writes .*; run from k0\.amber:10$")

    def test_check_finds_each_fault_whatever_the_order_of_threads(self):
        cases = [(path.read_text(), "race" if "race" in path.name else "index out of range")
                 for path in sorted((FILES / "faulty").glob("*.amber"))]
        self.assertEqual(len(cases), 6)
        cases += [
            (kernel("for (uint t = 0u; t < 3u; t++) {\ntile[l] = data[64u * t + l]; // FAULT\nbarrier();\n"
                    "atomicAdd(total, tile[63u - l]); // FAULT\n}"), "of shared variable tile"),
            (kernel("tile[l] = l; // FAULT\ndata[l] = tile[l ^ 1u]; // FAULT", size=2), "no barrier between"),
            (kernel("data[g] = data[g + 1u]; // FAULT", size=1, groups=2), "in another workgroup"),
            (kernel("atomicAdd(total, 1u); // FAULT\ndata[l] = total; // FAULT"), "of buffer flags"),
            (kernel("bytes[l / 2u] = uint8_t(l); // FAULT"), "of buffer flags"),
            (kernel("tile[l] = l; // FAULT\nsubgroupBarrier();\ndata[l] = tile[l ^ 16u]; // FAULT"), "race"),
            (kernel("if (l == 0u) data[gl_WorkGroupID.x] = 7u; // FAULT\nif (l == 0u && atomicAdd(flag, 1u) == 3u)\n"
                    "total = data[0] + data[1] + data[2] + data[3]; // FAULT", groups=4), "in another workgroup"),
            (kernel("if (l >= 960u) tile[l - 960u] = l; // FAULT\nif (l == 232u) total = tile[40]; // FAULT", size=1024),
             r"invocation \(1000, 0, 0\)"),
            # The optimiser would drop or forward each of these accesses.
            (kernel("tile[l] = l; // FAULT\nuint unused = tile[63u - l]; // FAULT"), "race"),
            (kernel("tile[0] = l; // FAULT\ndata[l] = l;\nbarrier();\nif (l == 0u) tile[0] = 0u;"), "race"),
            (kernel("uint a[4] = uint[](1u, 2u, 3u, 4u), s = 0u;\nfor (int k = 0; k <= 4; k++)\ns += a[k]; // FAULT\n"
                    "data[l] = s;"), "index 4 in variable a, where the array has 4"),
            (kernel("uint a[2][4];\na[0][l % 5u] = 1u; // FAULT"), r"\(4, 0, 0\) uses index 4"),
            (kernel("data[l] = data[int(l) - 1]; // FAULT", size=1), "index -1 in buffer data"),
            (kernel("data[l + 0x40000000u] = 1u; // FAULT"), "index 1073741824"),
        ]
        for seed in ("0", "1"):
            self.all_blame(cases, "--check", "--model-seed", seed)

    def test_check_passes_what_is_ordered_or_harmless(self):
        names = [self.write(f"k{number}.amber", text) for number, text in enumerate([
            kernel("for (uint t = 0u; t < 3u; t++) {\ntile[l] = data[64u * t + l];\nbarrier();\n"
                   "atomicAdd(total, tile[63u - l]);\nbarrier();\n}", groups=70),
            kernel("if (l >= 900u && l < 964u) tile[l - 900u] = l;\nbarrier();\ndata[g] = tile[l % 64u];", size=1000, groups=2,
                   words=2000),
            kernel("flag = 1u;", groups=3),
            kernel("bytes[l] = uint8_t(l);"),
            kernel("tile[l] = l;\nsubgroupBarrier();\ndata[l] = tile[l ^ 15u];"),
            kernel("tile[l] = l;\nbarrier();\ndata[g] = tile[(l + 1u) % 5u];", size=5, groups=40),
            kernel("if (l == 0u) data[gl_WorkGroupID.x] = 7u;\nmemoryBarrierBuffer();\n"
                   "if (l == 0u && atomicAdd(flag, 1u) == 3u) total = data[0] + data[1] + data[2] + data[3];", groups=4),
            kernel("if (l + 200u < data.length()) data[l + 200u] = l < 3u ? tile[l + 61u] * 0u : 1u;"),
        ])]
        for version in ("42", "71"):
            self.run_on_host("--check", "--fail-on-skip", "--v3d", version, *names, KERNELS / "features", KERNELS / "workloads")
        self.run_on_host("--check", "--robust", self.write("robust.amber", kernel("data[l + 250u] = l;")))

    def test_check_still_reports_shared_memory_that_nobody_writes(self):
        text = kernel("uint x = tile[l]; // FAULT\ndata[l] = x; // FAULT")
        self.assert_blames(self.messages([text], "--check")[0], text, "undefined value")

    def prints(self, text, *options, status=0):
        report = self.run_on_host(*options, self.write("k.amber", text), status=status)
        self.prove(report)
        return re.findall(r"^# k\.amber:\d+: invocation \((\d+), 0, 0\): (.*)$", report, re.M), report

    def test_printf_formats_its_arguments(self):
        text = kernel('if (g == 70u) debugPrintfEXT("%d %u %5.2f %#x %v3f|%-4v2d| 100%% %q\\nnot ok 1 %d", -1, l, 1.5, 255u, '
                      "vec3(1, 2, 3), ivec2(g, -2));", groups=2)
        for version in ("42", "71"):
            self.assertEqual(self.prints(text, "--v3d", version)[0],
                             [("70", "-1 6  1.50 0xff 1.000000, 2.000000, 3.000000|70  , -2  | 100% %q"),
                              ("70", "not ok 1 %d")])

    def test_printf_takes_floats_of_every_width(self):
        text = kernel('if (g == 1u) debugPrintfEXT("%.12f %v2g %.3f", double(g) / 3.0lf, dvec2(g, -1e300lf), float16_t(g) / 8.0hf);',
                      before="#extension GL_EXT_shader_explicit_arithmetic_types_float16 : enable\n")
        self.assertEqual(self.prints(text)[0], [("1", "0.333333333333 1, -1e+300 0.125")])

    def test_printf_keeps_each_invocations_order_and_what_came_before_a_fault(self):
        text = kernel('for (uint k = 0u; k < l; k++) debugPrintfEXT("%u", k);\ndata[l + 1000u] = 1u;', size=4)
        found, report = self.prints(text, status=1)
        self.assertEqual(sorted(found, key=lambda line: line[0]), [(str(l), str(k)) for l in range(4) for k in range(l)])
        self.assertIn("# k.amber:13: invocation", report)

    def test_printf_says_when_its_buffer_is_full(self):
        found, report = self.prints(kernel('debugPrintfEXT("%u", g);', groups=300))
        self.assertEqual(len(found), 65535 // 5)
        self.assertTrue(all(invocation == value for invocation, value in found))
        self.assertIn("warning: k printed more than the 256 KiB", report)

    def test_a_trace_has_one_threads_instructions_with_lines_and_values(self):
        name = self.write("k.amber", kernel("data[g] = g * 0x100u;", groups=2))
        report = self.run_on_host("--trace", "70,0,0", name)
        lines = re.findall(r"^# trace: (.*)", report, re.M)
        self.assertEqual(lines[0], "batch 4 of k, whose lane 6 is invocation (70, 0, 0)")
        self.assertEqual(8 * (len(lines) - 1), int(re.search(r"^  executed: (\d+)", report, re.M)[1]))
        stored = " ".join(f"{0x100 * g:x}" for g in range(64, 80))
        self.assertTrue(any(line.startswith("line 13: [") and f"tmud = {stored}" in line for line in lines), lines)
        self.assertEqual(re.findall(r"^# trace: (.*)", self.run_on_host("--trace", "4", name), re.M)[1:], lines[1:])
        self.assertIn("warning: no thread ran", self.run_on_host("--trace", "128,0,0", name))
        self.assertIn("X,Y,Z", self.qpurig("run", "--trace", "1,2", name, status=2).stderr)

    def test_a_draw_has_all_of_these(self):
        name = self.write("k.amber", DRAW)
        report = self.run_on_host("-D", "INDEX=0u", "--trace", "90,7,0", name)
        self.assertEqual(re.findall(r"^# k\.amber:(\d+: .*)", report, re.M), ["6: vertex: first", "14: fragment: at 3, 4"])
        self.assertRegex(report, r"trace: batch \d+ of \w+, whose lane \d+ is the fragment at \(90, 7\)")
        self.assertIn("k.amber:16: index out of range: the fragment at (90, 7) uses index 4 in variable a",
                      self.run_on_host("-D", "INDEX=4u", "--check", name, status=1))
        self.assertRegex(self.qpurig("profile", "-D", "INDEX=0u", name).stdout, r"(?s)\(vertex\).*\(fragment\).* 16 ")

    def test_a_geometry_shader_prints_once_for_each_primitive(self):
        geometry = """DEVICE_FEATURE geometryShader
SHADER geometry m GLSL
#version 450
#extension GL_EXT_debug_printf : enable
layout(triangles) in;
layout(triangle_strip, max_vertices = 3) out;
void main() {
    debugPrintfEXT("primitive %d", gl_PrimitiveIDIn);
    for (int k = 0; k < 3; k++) { gl_Position = gl_in[k].gl_Position; EmitVertex(); }
}
END
BUFFER frame"""
        name = self.write("k.amber", DRAW.replace("BUFFER frame", geometry, 1).replace("ATTACH f", "ATTACH m\n  ATTACH f"))
        for version in ("42", "71"):
            report = self.run_on_host("-D", "INDEX=0u", "--v3d", version, name)
            self.assertEqual(re.findall(r"geometry: (.*)", report), ["primitive 0", "primitive 1"])

    def profile(self, text, *options):
        return self.qpurig("profile", *options, self.write("k.amber", text)).stdout

    def test_a_profile_says_what_bounds_a_kernel(self):
        arithmetic = "uint x = g;\nfor (uint k = 0u; k < 300u; k++) x = (x ^ k) + (x >> 3);\nif (x == 1u) flag = 0u;"
        chase = "uint x = l;\nfor (uint k = 0u; k < 50u; k++) x = data[x];\nif (x == 999u) flag = 0u;"
        for text, options, words in [
            (kernel(arithmetic, groups=32), (), "Bound by the add ALU.* Line 14 "),
            (kernel(arithmetic, size=16), (), "Bound by too few threads: it has 1 where the QPUs have room for 32"),
            (kernel("data[g * 16u] += 1u;", groups=64, words=65536), (), "Bound by bandwidth: it moves 524288 bytes"),
            (kernel(chase, groups=16), ("--threads", "2"), "Bound by latency: the QPUs wait for memory.* Line 14 "),
            (drawing("colour = vec4(1.0);"), (), r"\(fragment\).*\n.*\nIts job is bound by bandwidth.* moves 0 bytes"),
            (drawing("float x = gl_FragCoord.x;\nfor (int k = 0; k < 60; k++) x = fract(x * 1.7) + 0.1;\ncolour = vec4(x);"),
             (), r"(?s)\(vertex\).*Its job is not bound by this shader.*\(fragment\).*Bound by the add ALU"),
        ]:
            self.assertRegex(self.profile(text, *options), words)

    def test_a_profiles_lines_add_up_and_reach_the_page(self):
        text = kernel("uint x = data[g];\nx = x * x + 3u;\ndata[g + 128u] = x;", groups=2)
        summary = self.profile(text, "--html", "page.html")
        rows = {int(line or 0): [int(figure) for figure in figures.split()]
                for line, figures in re.findall(r"^ +(\d*)((?: +\d+){4}) +\d+% ", summary, re.M)}
        report = self.run_on_host("k.amber")
        self.assertEqual(sum(row[0] for row in rows.values()), int(re.search(r"^  executed: (\d+)", report, re.M)[1]))
        self.assertEqual((rows[13][2:], rows[15][2:]), ([512, 0], [0, 512]))
        self.assertGreater(rows[13][1], 0)
        cycles = re.search(r"^  cycles: (\d+)", report, re.M)[1]
        self.assertIn(f"takes {cycles} cycles", summary)
        page = Path("page.html").read_text()
        self.assertRegex(page, rf"(?s)<th>cycles\n<tr>.*?<td>{cycles}<tr>")
        self.assertIn("<tr data-line=13>", page)
        shader = self.write("k.comp", "#version 450\nvoid main() {}\n")
        self.assertIn("needs a script", self.qpurig("profile", shader, status=1).stderr)


if __name__ == "__main__":
    unittest.main()

"""Workgroups above the GPU's 256 invocations, and what Mesa's driver would refuse."""

import unittest

from command import SOURCE, Case, rows, script, verdicts

HEAD = """#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(local_size_x = {size}) in;
layout(binding = 0) buffer B {{ uint b[]; }};
shared uint tile[{size}], rounds;
const uint n = {size}u;
void main() {{
    uint i = gl_LocalInvocationIndex, x = b[gl_GlobalInvocationID.x];
{body}
    b[gl_GlobalInvocationID.x] = x;
}}
"""


def rotate(values, step, times):
    for _ in range(times):
        values = [values[(i + step) % len(values)] + i for i in range(len(values))]
    return values


ROTATE = "tile[i] = x; barrier(); x = tile[(i + 70u) % n] + i; barrier();"

# Each body, with what it makes of a workgroup's values.
BODIES = {
    "no_barrier": ("uint a[9]; for (uint k = 0u; k <= x % 9u; k++) a[k] = i + k; x = a[x % 9u] + gl_SubgroupID;",
                   lambda v: [i + x % 9 + i // 16 for i, x in enumerate(v)]),
    "subgroups": ("x = subgroupAdd(x); barrier(); x += gl_NumSubgroups;",
                  lambda v: [sum(v[i // 16 * 16:][:16]) + -(-len(v) // 16) for i in range(len(v))]),
    "common_loop": (f"for (uint k = 0u; k < gl_NumWorkGroups.x + 1u; k++) {{ if (k != 1u) {{ {ROTATE} }} else x *= 2u; }}",
                    lambda v: rotate([2 * x for x in rotate(v, 70, 1)], 70, 1)),
    "count_in_memory": ("if (i == n - 1u) rounds = 3u; barrier(); uint k = 0u;"
                        f"while (true) {{ if (k == rounds) break; {ROTATE} k++; }} x += k;",
                        lambda v: [x + 3 for x in rotate(v, 70, 3)]),
    "choice_in_memory": ("if (i == 0u) rounds = gl_WorkGroupID.x; barrier();"
                         f"if (rounds > 5u) x = 0u; else {{ {ROTATE} }} if (rounds > 5u) {{ {ROTATE} }} else x += 7u;",
                         lambda v: [x + 7 for x in rotate(v, 70, 1)]),
    "array_across": (f"uint a[40]; for (uint k = 0u; k < 40u; k++) a[(k + i) % 40u] = i * k; {ROTATE} x += a[x % 40u];",
                     lambda v: [x + i * ((x - i) % 40) for i, x in enumerate(rotate(v, 70, 1))]),
}


def large(size, body, work):
    wanted = [value for group in range(2) for value in work(list(range(10 + group * size, 10 + (group + 1) * size)))]
    text = script(HEAD.format(size=size, body=body), groups=2, expect=f"EXPECT b IDX 0 EQ {' '.join(map(str, wanted))}")
    return text.replace("GLSL", "GLSL TARGET_ENV vulkan1.1").replace("SIZE 4", f"SIZE {2 * size}")


class Large(Case):
    def test_every_shape_of_barrier_at_even_and_odd_sizes(self):
        for size in (257, 384, 513, 1000, 1024):
            for name, (body, work) in BODIES.items():
                self.write(f"all/{name}_{size}.amber", large(size, body, work))
        self.qpurig("pack", "-o", "x.suite", "all")
        for options in (("--v3d", "42"), ("--v3d", "71", "--ra", "graph"), ("--max-regs", "10", "--model-seed", "3")):
            self.assertEqual(len(verdicts(self.run_on_host("--fail-on-skip", *options, "x.suite"))), 5 * len(BODIES))

    def test_more_than_1024_is_refused(self):
        report = self.run_on_host(self.write("a.amber", script(SOURCE.replace("x = 4", "x = 205, local_size_y = 5"))))
        self.assertIn("1025 invocations in a workgroup (the GPU's limit is 1024)", report)


class Mesa(Case):
    def test_a_note_says_why_and_the_option_refuses(self):
        self.write("a.amber", large(512, *BODIES["subgroups"]))
        why = ("would refuse the kernel: it needs 512 invocations in a workgroup (v3dv's limit is 256) and the "
               "capability GroupNonUniformArithmetic")
        report = self.run_on_host("--fail-on-skip", "a.amber")
        self.assertIn(why, report)
        self.assertIn(why, self.qpurig("compile", "a.amber").stderr)
        done = self.qpurig("stats", "a.amber")
        self.assertEqual(rows(done.stdout)[0]["status"], "ok")
        self.assertIn(why, done.stderr)

        self.assertIn(why, verdicts(self.run_on_host("--limits", "v3dv", "a.amber"))[0].partition("# SKIP")[2])
        self.assertIn(why, self.qpurig("compile", "--limits", "v3dv", "a.amber", status=1).stderr)
        self.assertIn(why, rows(self.qpurig("stats", "--limits", "v3dv", "a.amber", status=1).stdout)[0]["status"])

    def test_it_depends_on_the_gpu(self):
        source = SOURCE.replace("450\n", "450\n#extension GL_KHR_shader_subgroup_vote : require\n")
        self.write("a.comp", source.replace("+= step", "+= uint(subgroupAny(b[0] > 1u))"))
        self.assertIn("only on V3D 7.1", self.qpurig("compile", "a.comp").stderr)
        self.assertEqual(self.qpurig("compile", "--v3d", "71", "--limits", "v3dv", "a.comp").stderr, "")


if __name__ == "__main__":
    unittest.main()

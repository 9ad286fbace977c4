"""compare_frames.py QPURIG PROGRAMS V3DV LAVAPIPE [--first SEED] [--count N]

Draws random frames, and clears and copies random images, with Mesa's v3dv on the model of both GPUs and with lavapipe,
Mesa's CPU driver. PROGRAMS is the folder of vulkan_frames and vulkan_transfers; V3DV and LAVAPIPE are the drivers' JSON files.

Copies must agree bit for bit. Vertices lie on sixteenths of a pixel, which both drivers hold exactly; but clipping, lines
and ties in depth are each driver's own, so a small share of a frame's pixels may differ.
"""

import argparse
import os
import random
import struct
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from compare import run

POINTS, LINES, LINE_STRIP, TRIANGLES, STRIP, FAN, LINES_ADJACENCY, LINE_STRIP_ADJACENCY, ADJACENCY, STRIP_ADJACENCY = range(10)
SMOOTH, FLAT, DISCARDING, UNSIGNED, SIGNED = range(5)
D16, D32, D24S8 = 124, 126, 129
VERTICES, RESTART = 24, 0xFFFF


@dataclass
class Format:
    number: int
    widths: tuple  # of the channels, from bit 0 up
    kind: str = "unorm"

    @property
    def size(self):
        return sum(self.widths) // 8


FORMATS = {
    "bgra4": Format(3, (4,) * 4), "r5g6b5": Format(4, (5, 6, 5)), "rgb5a1": Format(6, (1, 5, 5, 5)),
    "a1rgb5": Format(8, (5, 5, 5, 1)), "r8": Format(9, (8,)), "rg8": Format(16, (8, 8)), "rgba8": Format(37, (8,) * 4),
    "bgra8": Format(44, (8,) * 4), "srgb": Format(43, (8,) * 4, "srgb"), "bgra_srgb": Format(50, (8,) * 4, "srgb"),
    "rgb10a2": Format(64, (10, 10, 10, 2)), "bgr10a2": Format(58, (10, 10, 10, 2)),
    "argb4": Format(1000340000, (4,) * 4), "abgr4": Format(1000340001, (4,) * 4),
    "r16f": Format(76, (16,), "half"), "rg16f": Format(83, (16, 16), "half"), "rgba16f": Format(97, (16,) * 4, "half"),
    "r11g11b10": Format(122, (11, 11, 10), "half"),
    "r32f": Format(100, (32,), "float"), "rg32f": Format(103, (32, 32), "float"), "rgba32f": Format(109, (32,) * 4, "float"),
    "rgb10a2ui": Format(68, (10, 10, 10, 2), "unsigned"),
    **{f"{'rgba'[:channels]}{width}{kind[0]}": Format(number + (kind == "signed"), (width,) * channels, kind)
       for width, numbers in ((8, (13, 20, 41)), (16, (74, 81, 95)), (32, (98, 101, 107)))
       for channels, number in zip((1, 2, 4), numbers) for kind in ("unsigned", "signed")},
}

COLOUR = "layout(location = 0) {} vec4 {}"
SHADERS = [
    ("vert", f"""layout(location = 0) in vec4 position; layout(location = 1) in vec4 given; {COLOUR.format("out", "colour")};
        void main() {{
            gl_Position = position + vec4(gl_InstanceIndex * position.w / 8, 0, 0, 0);
            gl_PointSize = 1 + gl_VertexIndex % 7;
            colour = given;
        }}"""),
    ("geom", f"""layout(triangles, invocations = 2) in; layout(triangle_strip, max_vertices = 3) out;
        {COLOUR.format("in", "given[]")}; {COLOUR.format("out", "colour")};
        void main() {{
            for (int i = 0; i < 3; i++) {{
                gl_Position = gl_in[i].gl_Position * vec4(1 - 2 * gl_InvocationID, 1, 1, 1);
                gl_Layer = (gl_PrimitiveIDIn + gl_InvocationID) % 3;
                colour = given[i];
                EmitVertex();
            }}
        }}"""),
    *(("frag", f"{COLOUR.format(how, 'colour')}; layout(location = 0) out {kind} result; void main() {{ {body}; }}")
      for how, kind, body in (
          ("in", "vec4", "result = colour; " + "result = max(result * 0.99, result.yzwx - 0.9);" * 24),  # long, for double-buffering
          ("flat in", "vec4", "result = gl_FrontFacing ? colour : colour.wzyx"),
          ("in", "vec4", "if (int(gl_FragCoord.x + gl_FragCoord.y) % 5 == 0) discard; result = colour"),
          ("flat in", "uvec4", "result = uvec4(colour * vec4(255, 255, 255, 3))"),
          ("flat in", "ivec4", "result = ivec4(colour * 200) - 100"))),
]


def compile_shader(stage, source):
    with tempfile.NamedTemporaryFile() as module:
        subprocess.run(["glslangValidator", "--quiet", "-V", "--stdin", "-S", stage, "-o", module.name],
                       input="#version 450\n" + source, text=True, check=True)
        code = Path(module.name).read_bytes()
    return struct.pack("<I", len(code)) + code


def words(*values):
    return b"".join(struct.pack("<f" if isinstance(value, float) else "<i", value) for value in values)


class Frame:
    def __init__(self, seed):
        self.chance = chance = random.Random(seed)
        self.name = list(FORMATS)[seed % len(FORMATS)]
        self.format = FORMATS[self.name]
        self.size = chance.randint(30, 140), chance.randint(30, 140), chance.choice((1, 1, 1, 3))
        self.depth = chance.choice((D16, D32, D24S8, D24S8))
        self.samples = chance.choice((1, 1, 4)) if self.format.kind in ("unorm", "half") else 1
        self.last_provokes = chance.randrange(2)
        self.share, self.steps = 0.01, 1  # of pixels that may differ; by which a channel may
        is_integer = self.format.kind.endswith("signed")
        clear = [chance.randrange(4) if is_integer else chance.randrange(4) / 3 for _ in range(4)]
        indices = [chance.choice((*range(VERTICES - 4), RESTART, RESTART)) for _ in range(32)]
        indices += [chance.randrange(VERTICES - 4) for _ in range(32)]
        self.order = words(self.format.number, self.format.size, self.depth, self.depth == D24S8, *self.size, self.samples,
                           seed % 5 == 4, *clear, VERTICES, len(indices)) + self.draw() + self.draw() + \
            b"".join(self.vertex() for _ in range(VERTICES)) + struct.pack(f"<{len(indices)}H", *indices)

    def vertex(self):
        chance = self.chance
        w = chance.choice((0.5, 1.0, 2.0))
        x, y = (chance.randrange(-1200, 1200) / 1024 for _ in range(2))
        return words(x * w, y * w, chance.uniform(-0.05, 1.05) * w, w, *(chance.random() for _ in range(4)))

    def colour_state(self):
        """The fragment shader; Vulkan's blend state; and the logic op."""
        chance, kind = self.chance, self.format.kind
        shader = {"unsigned": UNSIGNED, "signed": SIGNED}.get(kind, chance.randrange(3))
        # The tile buffer keeps more bits of alpha between blends than a format of one or two has.
        blends = kind in ("unorm", "srgb", "half") and min(self.format.widths) > 2 and chance.random() < 0.5
        has_logic_op = not blends and self.name in ("rgba8u", "rg16u", "r32u") and chance.random() < 0.7
        factors = 15 if len(self.format.widths) == 4 else 14  # for the last, v3dv does not take a missing alpha as 1
        equations = [value for _ in range(2) for value in (chance.randrange(factors), chance.randrange(factors), chance.randrange(5))]
        self.steps += 3 * blends + (self.samples > 1)
        return shader, words(blends, *equations, chance.choice((15, 15, chance.randrange(16))), has_logic_op, chance.randrange(16))

    def draw(self):
        chance, (width, height, layers) = self.chance, self.size
        topology = chance.choice((TRIANGLES, STRIP, FAN) if layers > 1 else (*range(10), TRIANGLES, STRIP, FAN))
        is_line = topology in (LINES, LINE_STRIP, LINES_ADJACENCY, LINE_STRIP_ADJACENCY)
        is_indexed = chance.randrange(2)
        restart = is_indexed and topology in (LINE_STRIP, STRIP, FAN, LINE_STRIP_ADJACENCY, STRIP_ADJACENCY)
        shader, colour_state = self.colour_state()
        x, y = (float(chance.randrange(-20, 20)) for _ in range(2))
        viewport = chance.choice(((x, y, 128.0, 128.0), (x, y + 128, 128.0, -128.0))) + chance.choice(((0.0, 1.0), (0.75, 0.25)))
        left, top, right = (chance.randrange(10) * (self.samples == 1) for _ in range(3))  # lavapipe's samples pass a scissor
        stencils = [value for _ in range(2) for value in (*(chance.randrange(8) for _ in range(3)), chance.randrange(1, 8),
                                                         chance.choice((255, 7)), chance.choice((255, 0x35)), chance.randrange(6))]
        first = chance.randrange(4) + (32 if is_indexed and not restart else 0)
        self.share += 0.1 * is_line
        return words(shader, topology, restart, self.last_provokes, 0, chance.randrange(3), chance.randrange(2),
                     chance.choice((15, 15, 6)) if self.samples > 1 else 1, *viewport, left, top, width - left - right,
                     height - top, float(chance.choice((1, 2, 5))), chance.choice((0.0, 0.0, 4.0)), chance.choice((-2.0, 3.0)),
                     *(chance.randrange(5) / 4 for _ in range(4)), chance.choice((1, 3, 4, 6, 7, 7)), chance.randrange(2),
                     chance.randrange(2), *stencils) + colour_state + \
            words(is_indexed, chance.randrange(2), 18, chance.randint(1, 2), first, chance.randrange(3), chance.randrange(3))

    def channels_agree(self, width, a, b):
        kind = self.format.kind
        if kind == "float":
            return abs(struct.unpack("<f", struct.pack("<I", a))[0] - struct.unpack("<f", struct.pack("<I", b))[0]) < 2e-3
        if kind == "half":
            a, b = (struct.unpack("<e", struct.pack("<H", bits << max(15 - width, 0)))[0] for bits in (a, b))
            return abs(a - b) <= self.steps * max(1, abs(a)) * (2e-3 if width == 16 else 2.0 ** (5 - width))
        return abs(a - b) <= (0 if kind.endswith("signed") else self.steps * (2 if kind == "srgb" or width == 10 else 1))

    def pixels_agree(self, wanted, found):
        wanted, found = (int.from_bytes(pixel, "little") for pixel in (wanted, found))
        for width in self.format.widths:
            if not self.channels_agree(width, wanted % (1 << width), found % (1 << width)):
                return False
            wanted, found = wanted >> width, found >> width
        return True

    def difference(self, wanted, found):
        pixels, size = self.size[0] * self.size[1] * self.size[2], self.format.size
        passed = [struct.unpack_from("<I", result)[0] for result in (wanted, found)]
        pairs = ((wanted[at:at + size], found[at:at + size]) for at in range(4, 4 + pixels * size, size))
        colours = sum(a != b and not self.pixels_agree(a, b) for a, b in pairs)
        stencils = sum(a != b for a, b in zip(*(result[4 + (pixels * size + 3) // 4 * 4:] for result in (wanted, found))))
        if max(colours, stencils, abs(passed[0] - passed[1]) / self.samples / 2) <= self.share * pixels:
            return ""
        return f"of {pixels} pixels, {colours} colours and {stencils} stencils differ; {passed[1]} samples pass, wanted {passed[0]}"


class Transfer:
    KINDS = {**{name: (about.number, about.kind.endswith("signed"), about.size, 0, 0) for name, about in FORMATS.items()},
             "d16": (D16, 0, 0, 2, 0), "d32": (D32, 0, 0, 4, 0), "d24s8": (D24S8, 0, 0, 4, 1)}

    def __init__(self, seed):
        chance = random.Random(seed)
        self.name = list(self.KINDS)[seed % len(self.KINDS)]
        size = [chance.choice((chance.randint(1, 20), chance.randint(20, 100), 256)) for _ in range(2)]
        self.levels, self.layers = chance.randint(1, max(size).bit_length()), chance.randint(1, 2)
        self.texels = [max(size[0] >> level, 1) * max(size[1] >> level, 1) * self.layers for level in range(self.levels)]
        self.order = words(seed, *self.KINDS[self.name], *size, self.levels, self.layers)

    def difference(self, wanted, found):
        undefined = sum((4 * count + 15) // 16 * 16 for count in self.texels) if self.name == "d24s8" else 0
        wrong = [] if wanted == found else \
            [at for at, (a, b) in enumerate(zip(wanted, found)) if a != b and not (at < undefined and at % 4 == 3)]
        return f"{len(wrong)} of {len(wanted)} bytes differ, from byte {wrong[0]}" if wrong else ""


def results(done):
    at = 0
    while at < len(done.stdout):
        length = struct.unpack_from("<I", done.stdout, at)[0]
        yield done.stdout[at + 4:at + 4 + length]
        at += 4 + length


def compare(options, program, head, kind):
    seeds = range(options.first, options.first + options.count)
    cases = [kind(seed) for seed in seeds]
    request, command = head + b"".join(case.order for case in cases), os.path.join(options.programs, program)
    wanted, failed = run([command], options.lavapipe, request), False
    for version in "42", "71":
        found = run([options.qpurig, "simulate", "--v3d", version, command], options.v3dv, request)
        passes = 0
        for seed, case, *pair in zip(seeds, cases, results(wanted), results(found)):
            fault = case.difference(*pair)
            passes += not fault
            if fault:
                print(f"FAIL {program} {seed} ({case.name}) on {version}: {fault}")
        print(f"{program} on {version}: {passes} of {len(cases)} agree; status {found.returncode}", flush=True)
        failed |= passes < len(cases) or found.returncode != 0
    return failed


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    for name in "qpurig", "programs", "v3dv", "lavapipe":
        parser.add_argument(name)
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--count", type=int, default=len(Transfer.KINDS))
    options = parser.parse_args()
    os.environ["V3D_DEBUG"] = "db"  # lets v3dv double-buffer where it thinks that pays
    shaders = b"".join(compile_shader(*shader) for shader in SHADERS)
    return compare(options, "vulkan_transfers", b"", Transfer) | compare(options, "vulkan_frames", shaders, Frame)


if __name__ == "__main__":
    sys.exit(main())

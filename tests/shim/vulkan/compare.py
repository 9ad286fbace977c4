"""compare.py QPURIG IMAGES V3DV LAVAPIPE [--record FOLDER] [CASE...]

Looks random images up at random places with Mesa's v3dv on the model of both GPUs, and with lavapipe, Mesa's CPU
driver. The results must agree. IMAGES is the program built from images.c; V3DV and LAVAPIPE are the drivers' JSON files.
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

VIEWS = {"1D": 0, "2D": 1, "3D": 2, "Cube": 3, "1DArray": 4, "2DArray": 5, "CubeArray": 6}
NEAREST, LINEAR = 0, 1
REPEAT, MIRROR, CLAMP, BORDER, MIRROR_ONCE = range(5)
OPAQUE_BLACK, CUSTOM, LESS_OR_EQUAL = 2, 1000287003, 3
LANES, UNSUPPORTED = 128, 77

# Vulkan's number, and the bytes of a texel or block.
PLAIN = {"r4g4b4a4": (2, 2), "b4g4r4a4": (3, 2), "a4r4g4b4": (1000340000, 2), "a4b4g4r4": (1000340001, 2),
         "r5g6b5": (4, 2), "r5g5b5a1": (6, 2), "a1r5g5b5": (8, 2), "r8": (9, 1), "rg8_snorm": (17, 2),
         "rgba8": (37, 4), "rgba8_snorm": (38, 4), "srgb": (43, 4), "bgra8": (44, 4), "a2r10g10b10": (58, 4),
         "rgba16": (91, 8), "rg16_snorm": (78, 4), "e5b9g9r9": (123, 4)}
BLOCKS = {"bc1_rgb": (131, 8), "bc1": (133, 8), "bc1_srgb": (134, 8), "bc2": (135, 16), "bc3": (137, 16),
          "etc2": (147, 8), "etc2_a1": (149, 8), "etc2_a8": (151, 16), "eac_r": (153, 8), "eac_r_snorm": (154, 8),
          "eac_rg": (155, 16)}
FORMATS = {**PLAIN, **BLOCKS, "r32ui": (98, 4), "rgba32ui": (107, 16), "d16": (124, 2)}


@dataclass
class Case:
    """In `result`, p is a random vec4 from 0 to 1, q another, d a direction, and n the lane's number."""

    shape: str
    size: tuple
    result: str
    format: str = "rgba8"
    levels: int = 1
    layers: int = 1
    first_level: int = 0
    first_layer: int = 0
    swizzle: tuple = (0, 0, 0, 0)
    filter: int = LINEAR
    mip: int = NEAREST
    wrap: int = REPEAT
    border: int = 0
    lod: tuple = (0, 0, 15)  # bias, least, greatest
    storage: bool = False
    tolerance: float = 0.012  # both have 8-bit weights, and lavapipe rounds each step of a blend to 8 bits


def fetch(axes, levels, layers=""):
    level = f"int(q.x * {levels})"
    place = f"ivec{axes}(p.{'xyz'[:axes]} * size.{'xyz'[:axes]})"
    place = f"ivec{axes + 1}({place}, p.w * {layers})" if layers else place
    return f"ivec4 size = ivec4(0); for (int l = 0; l < {levels}; l++) if (l == {level}) " \
           f"size.{'xyz'[:axes + bool(layers)]} = textureSize(t, l); r = texelFetch(t, {place}, {level})"


def sample(coordinates, lod="0"):
    return f"r = textureLod(t, {coordinates}, {lod})"


WIDE = "p.xy * 5 - 2"
CASES = {
    "array_fetch": Case("2DArray", (70, 37, 1), fetch(2, 7, 3), levels=7, layers=3, tolerance=1e-6),
    "array_fetch_xor": Case("2DArray", (500, 460, 1), fetch(2, 9, 2), levels=9, layers=2, tolerance=1e-6),
    "array_fetch_padded": Case("2DArray", (300, 530, 1), fetch(2, 10, 2), "r8", levels=10, layers=2, tolerance=1e-6),
    "array_linear": Case("2DArray", (20, 12, 1), sample(f"vec3({WIDE}, p.z * 6 - 1)"), layers=4),
    "array_view": Case("2DArray", (40, 24, 1), sample("vec3(p.xy, p.z * 3)", "q.x * 4"), levels=5, layers=4,
                       first_level=1, first_layer=1, mip=LINEAR),
    "array_gather": Case("2DArray", (9, 7, 1), "r = textureGatherOffset(t, vec3(p.xy, p.z * 2), ivec2(q.xy * 15) - 8, 1)",
                         layers=3, wrap=MIRROR, tolerance=1e-6),
    "array_1d": Case("1DArray", (100, 1, 1), sample("vec2(p.x * 3 - 1, p.y * 3)", "q.x * 6"), levels=7, layers=3,
                     mip=LINEAR, wrap=MIRROR_ONCE),
    "array_shadow": Case("2DArrayShadow", (8, 8, 1), "r = textureGather(t, vec3(p.xy, p.z * 2), q.x)", "d16", layers=3,
                         filter=NEAREST, tolerance=0),
    "array_store": Case("2DArray", (40, 9, 1), "ivec3 at = ivec3(n % 20, n / 20 % 4, n / 80); r = imageLoad(t, at);"
                        "imageStore(t, at, uvec4(n, p.xyz * 1000))", "rgba32ui", levels=2, layers=3, first_level=1,
                        first_layer=1, storage=True, tolerance=0),
    "volume_fetch": Case("3D", (40, 22, 6), fetch(3, 6), levels=6, tolerance=1e-6),
    "volume_linear": Case("3D", (20, 12, 6), sample("p.xyz * 3 - 1", "q.x * 4"), levels=5, mip=LINEAR, tolerance=0.016),
    "cube_nearest": Case("Cube", (9, 9, 1), sample("d"), layers=6, filter=NEAREST, tolerance=1e-6),
    "cube_edges": Case("Cube", (2, 2, 1), sample("d"), layers=6),
    "cube_levels": Case("Cube", (16, 16, 1), sample("d", "q.x * 5"), levels=5, layers=6, mip=LINEAR),
    "cube_gather": Case("Cube", (3, 3, 1), "r = textureGather(t, d, 2)", layers=6),
    "cube_array": Case("CubeArray", (8, 8, 1), sample("vec4(d, p.w * 4 - 1)", "q.x * 3"), levels=4, layers=18),
    "cube_atomic": Case("CubeArray", (4, 4, 1), "imageAtomicAdd(t, ivec3(p.xyz * vec3(4, 4, 12)), n)", "r32ui",
                        layers=12, storage=True, tolerance=0),
    "lod_limits": Case("2D", (32, 32, 1), sample("p.xy", "q.x * 7 - 1"), levels=6, mip=LINEAR, lod=(-0.5, 0.75, 3.25)),
    "swizzle": Case("2D", (5, 5, 1), sample("p.xy"), "bgra8", swizzle=(6, 2, 3, 1)),
    **{f"format_{name}": Case("2D", (12, 8, 1), fetch(2, 3), name, levels=3, tolerance=0.009 if name in BLOCKS else 0.002)
       for name in {**PLAIN, **BLOCKS}},
    **{f"{kind}_border_{name}": Case("2D", (4, 4, 1), sample("p.xy * 2 - 0.5"), name, wrap=BORDER, border=border)
       for kind, border in (("black", OPAQUE_BLACK), ("custom", CUSTOM))
       for name in ("rgba8", "bgra8", "srgb", "rgba8_snorm", "rg16_snorm", "r5g6b5", "a4r4g4b4", "a4b4g4r4")},
}


def shader(case):
    image = f"layout({case.format}) uniform uimage" if case.storage else "uniform sampler"
    source = f"""#version 450
        layout(local_size_x = 16) in;
        layout(binding = 0) {image}{case.shape} t;
        layout(binding = 1) buffer B {{ vec4 inputs[{2 * LANES}]; vec4 results[]; }};
        void main() {{
            uint n = gl_GlobalInvocationID.x;
            vec4 p = inputs[2 * n], q = inputs[2 * n + 1], r = vec4(0);
            vec3 d = p.xyz - 0.5;
            {case.result};
            results[n] = r;
        }}"""
    with tempfile.NamedTemporaryFile() as module:
        subprocess.run(["glslangValidator", "--quiet", "-V", "--stdin", "-S", "comp", "-o", module.name], input=source,
                       text=True, check=True)
        return Path(module.name).read_bytes()


def order(name, case):
    chance, (number, size), block = random.Random(name), FORMATS[case.format], 4 if case.format in BLOCKS else 1
    offsets = [0]
    for level in range(case.levels):
        width, height, depth = (max(side >> level, 1) for side in case.size)
        offsets.append(offsets[-1] + (-(-width // block) * -(-height // block) * depth * case.layers * size + 15) // 16 * 16)
    code, is_depth = shader(case), case.format == "d16"
    data = struct.pack(f"<{8 * LANES}f{16 * LANES}x", *(chance.random() for _ in range(8 * LANES)))
    head = struct.pack("<21I7f17I", VIEWS[case.shape.removesuffix("Shadow")], number, is_depth, case.storage, *case.size,
                       case.levels, case.layers, case.first_level, case.first_layer, *case.swizzle, case.filter,
                       case.filter, case.mip, case.wrap, LESS_OR_EQUAL * is_depth, case.border, *case.lod,
                       0.2, 0.4, 0.6, 0.8, LANES // 16, len(code), len(data), *offsets, *[0] * (14 - len(offsets)))
    return head + code + data + chance.randbytes(offsets[-1])


def run(command, driver, request):
    return subprocess.run(command, input=request, stdout=subprocess.PIPE, check=False,
                          env={**os.environ, "VK_ICD_FILENAMES": driver, "MESA_SHADER_CACHE_DISABLE": "true"})


def difference(case, wanted, found):
    if found.returncode != 0 or wanted.returncode != 0:
        return f"status {found.returncode}, and {wanted.returncode} on lavapipe"
    for index, (a, b) in enumerate(zip(*(struct.unpack_from(f"<{4 * LANES}f", done.stdout, 32 * LANES)
                                         for done in (wanted, found)))):
        if not abs(a - b) <= case.tolerance * max(1, abs(a)):
            return f"lane {index // 4}, channel {index % 4}: wanted {a}, found {b}"
    return "" if wanted.stdout[48 * LANES:] == found.stdout[48 * LANES:] else "the stored images differ"


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    for name in "qpurig", "images", "v3dv", "lavapipe":
        parser.add_argument(name)
    parser.add_argument("--record")
    parser.add_argument("cases", nargs="*")
    options, failed = parser.parse_intermixed_args(), False
    for name in options.cases or CASES:
        request = order(name, CASES[name])
        wanted = run([options.images], options.lavapipe, request)
        if wanted.returncode == UNSUPPORTED:
            print(f"skip {name}: lavapipe lacks the format")
            continue
        for version in "42", "71":
            record = ["--record", f"{options.record}/{name}-{version}"] if options.record else []
            found = run([options.qpurig, "simulate", "--v3d", version, *record, options.images], options.v3dv, request)
            fault = difference(CASES[name], wanted, found)
            print(f"FAIL {name} on {version}: {fault}" if fault else f"pass {name} on {version}", flush=True)
            failed |= bool(fault)
    return failed


if __name__ == "__main__":
    sys.exit(main())

"""Kernels of llama.cpp, on generated inputs, give what lavapipe gives.

The sizes are no multiples of a tile where the kernel allows it, so that the edge cases run too. lavapipe's results
are kept in the working folder, by a hash of the script."""

import hashlib
import random
import struct
import sys
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

from common import SHARED, run_scripts, skip, third_party, tool

MODULES, _ = third_party()
NARROW = MODULES.parent / "narrow/third-party"
sys.path.append(str(SHARED / "peer"))
import amber  # noqa: E402
import errors  # noqa: E402
import runner  # noqa: E402

generator = random.Random(1)


def floats(count, code="f", size=2.0):
    return struct.pack(f"<{count}{code}", *(generator.uniform(-size, size) for _ in range(count)))


def blocks(count, halves, other_bytes):
    """Quantised weights: each block has some scales, then packed integers."""
    return b"".join(floats(halves, "e", 0.25) + generator.randbytes(other_bytes) for _ in range(count))


def quarters(count):
    """Halves whose products and sums are exact in any order."""
    return struct.pack(f"<{count}e", *(generator.randint(-8, 8) / 4 for _ in range(count)))


def divider(divisor):
    """The multiplier and shift with which the kernels divide."""
    shift = (divisor - 1).bit_length()
    return [(1 << 32) * ((1 << shift) - divisor) // divisor + 1, shift]


def tensor(*sizes):
    """Four sizes and four strides, in elements."""
    a, b, c, _ = sizes
    return [*sizes, 1, a, a * b, a * b * c]


def copy_constants(a, b):
    dividers = divider(a * b) * 2 + divider(a)
    return [a * b, *tensor(a, b, 1, 1) * 2, 0, 0.0, 0.0, *dividers, *dividers]


def matmul_constants(m, n, k):
    return [m, n, k, k, k, m, m * k, n * k, m * n, 0, 1, k, 1, 1, 1, 1]


def mat_vec_constants(columns, rows):
    return [columns, columns, columns, rows, columns * rows, columns, rows, 0, 0, 1, 1, 1, 1]


def binary_constants(a, b, result, first=0.0):
    return [result[0] * result[1] * result[2] * result[3], *a, *b, *result, 0, first, 0.0, 0]


@dataclass
class Case:
    module: str
    groups: tuple
    push: list
    inputs: dict  # by binding
    output: int  # its binding
    output_words: int
    tolerance: float = 0.0  # absolute, for sums taken in another order; with none, the bits must be equal
    needs_16_lanes: bool = False
    folder: Path = MODULES


CASES = [
    Case("matmul_f32_f32_fp32", (2, 2, 1), matmul_constants(40, 35, 45), {0: floats(40 * 45), 1: floats(35 * 45)}, 2,
         40 * 35, 2e-5),
    Case("matmul_q5_0_f32_fp32", (2, 1, 1), matmul_constants(64, 20, 64), {0: blocks(128, 1, 20), 1: floats(20 * 64)}, 2,
         64 * 20, 5e-5),
    Case("matmul_q4_1_q8_1_fp32", (1, 1, 1), matmul_constants(32, 32, 128),
         {0: blocks(128, 2, 16), 1: blocks(32, 8, 128)}, 2, 32 * 32, 5e-4),
    Case("mul_mat_vec_q4_0_f32_f32", (4, 1, 1), mat_vec_constants(608, 7),
         {0: blocks(19 * 7, 1, 16), 1: floats(608), 3: floats(7), 4: floats(7)}, 2, 7, 1e-4),
    Case("soft_max_f32", (3, 1, 1), [75, 3, 75, 3, 1, 1, 1, 75, 225, 225, 0.7, 0.0, 1.0, 1.0, 1, 3, 0],
         {0: floats(225), 1: floats(225), 2: floats(1)}, 3, 225, 5e-7),
    Case("rwkv_wkv6_f32", (1, 1, 1), [1, 3, 64, 1],
         {0: floats(192), 1: floats(192), 2: floats(192), 3: floats(64), 4: floats(192, size=1.0), 5: floats(4096)}, 6,
         192 + 4096, 1e-4),
    Case("contig_cpy_f32_f16", (2, 1, 1), copy_constants(70, 9), {0: floats(630, size=1000.0)}, 1, 315),
    Case("cpy_q5_1_f32", (6, 1, 1), [192, 64, 3, 1, 1, 1, 2, 6, 6, *copy_constants(64, 3)[9:]], {0: blocks(6, 2, 20)}, 1,
         192, 1e-6),
    Case("div_f32", (1, 1, 1), [300, *tensor(25, 4, 3, 1), *tensor(25, 2, 1, 1), *tensor(25, 4, 3, 1), 0, 0.0, 0.0, 0],
         {0: floats(300), 1: struct.pack("<50f", *range(1, 51))}, 2, 300, 5e-7),
    Case("argsort_f32", (1, 2, 1), [200, 256, 8, 2, 0, 0, 0, 0, 0], {0: floats(456)}, 2, 400),  # it reads padding
    Case("ssm_conv_f32", (2, 1, 1), [4 * 13, 4 * 13 * 20, 16, 4, 4 * 20, 4 * 200, 4, 13, 20, 10, 1],
         {0: floats(260), 1: floats(80), 2: floats(20)}, 3, 200, 2e-6),
    Case("conv2d_f32", (1, 1, 1), [5, 3, 1, 7, 6, 5, 4, 3, 9, 27, 7, 42, 126, 5, 20, 100, *divider(5), *divider(20)],
         {0: floats(135), 1: floats(126)}, 2, 100, 1e-5, needs_16_lanes=True),
]

# Workgroups of 512.
ROWS = tensor(700, 2, 1, 1)
OVER_LIMIT = [
    Case("norm_f32", (2, 1, 1), [700, 2, 1e-5, 0.0, 0.0, 0.0], {0: floats(1400)}, 1, 1400, 2e-6),
    Case("group_norm_f32", (2, 1, 1), [700, 1400, 1e-5, 0.0, 0.0, 0.0], {0: floats(1400)}, 1, 1400, 2e-6),
    Case("rms_norm_f32", (2, 1, 1), binary_constants(ROWS, ROWS, ROWS, 1e-5), {0: floats(1400), 1: floats(1400)}, 2,
         1400, 2e-6),
    Case("rms_norm_back_f32", (2, 1, 1), [700, 2, 1e-5, 0.0, 0.0, 0.0], {0: floats(1400), 1: floats(1400)}, 2, 1400,
         2e-6),
    Case("gelu_f32", (1, 2, 1), [900, 1, 0.0, 0.0, 0.0, 0.0], {0: floats(900)}, 1, 900, 2e-6),
    Case("cpy_f32_f16", (1, 2, 1), copy_constants(70, 9), {0: floats(630, size=1000.0)}, 1, 315),
    Case("get_rows_q8_0_f32", (1, 3, 1),
         binary_constants([640, 4, 1, 1, 1, 20, 80, 80], tensor(3, 1, 1, 1), tensor(640, 3, 1, 1)),
         {0: blocks(80, 1, 32), 1: struct.pack("<3i", 3, 0, 2)}, 2, 1920, 1e-6),
    Case("silu_back_f32", (1, 2, 1), [600, 1, 0.0, 0.0, 0.0, 0.0], {0: floats(600), 1: floats(600)}, 2, 600, 2e-6),
]

IN_HALVES_OR_BYTES = [
    Case("matmul_f16_f16acc", (1, 1, 1), matmul_constants(20, 12, 45), {0: quarters(20 * 45), 1: quarters(12 * 45)}, 2,
         20 * 12),
    Case("matmul_f32_f16", (2, 1, 1), matmul_constants(40, 20, 45), {0: floats(40 * 45), 1: floats(20 * 45, "e")}, 2,
         40 * 20, 2e-5),
    Case("matmul_q8_0_f32", (1, 1, 1), matmul_constants(32, 20, 64), {0: blocks(64, 1, 32), 1: floats(20 * 64)}, 2,
         32 * 20, 5e-4),
    Case("mul_mat_vec_q8_0_f32_f32", (4, 1, 1), mat_vec_constants(608, 7),
         {0: blocks(19 * 7, 1, 32), 1: floats(608), 3: floats(7), 4: floats(7)}, 2, 7, 1e-3),
    Case("mul_mat_vec_q4_k_f32_f32", (4, 1, 1), mat_vec_constants(512, 7),
         {0: blocks(2 * 7, 2, 140), 1: floats(512, size=0.1), 3: floats(7), 4: floats(7)}, 2, 7, 1e-3),
    Case("dequant_q4_k", (1, 1, 1), [3, 256, 256, 256, 768], {0: blocks(3, 2, 140)}, 1, 384),
    Case("dequant_q8_0", (1, 1, 1), [5, 64, 64, 64, 320], {0: blocks(10, 1, 32)}, 1, 160),
    Case("cpy_f32_q8_0", (1, 1, 1), [192, *tensor(64, 3, 1, 1), 64, 3, 1, 1, 1, 2, 6, 6, *copy_constants(64, 3)[17:]],
         {0: floats(192)}, 1, 51),
]

CASES += [replace(case, folder=MODULES / "over-limit") for case in OVER_LIMIT]
if NARROW.is_dir():
    CASES += [replace(case, folder=NARROW) for case in IN_HALVES_OR_BYTES]
else:
    print(f"skipped: the {len(IN_HALVES_OR_BYTES)} kernels in halves or bytes; collect_narrow.py collects them")


def buffer(name, data):
    words = struct.unpack(f"<{(len(data) + 3) // 4}I", data + bytes(-len(data) % 4))
    return f"BUFFER {name} DATA_TYPE uint32 DATA {' '.join(map(str, words))} END"


def script_without_expectations(case):
    module = case.folder / f"{case.module}.spv"
    push = b"".join(struct.pack("<f" if isinstance(value, float) else "<I", value) for value in case.push)
    filling = f"float SIZE {case.output_words} FILL -777.0" if case.tolerance else f"uint32 SIZE {case.output_words} FILL 0"
    names = {binding: f"input{binding}" for binding in case.inputs} | {case.output: "output"}
    return "\n".join([
        "#!amber",
        "# subgroup size 16" if case.needs_16_lanes else "",
        f"SHADER compute kernel SPIRV-ASM TARGET_ENV spv1.{module.read_bytes()[5]}",
        tool("spirv-dis", "--raw-id", "--no-header", module).decode() + "END",
        buffer("push", push),
        *(buffer(names[binding], data) for binding, data in case.inputs.items()),
        f"BUFFER output DATA_TYPE {filling}",
        "PIPELINE compute pipeline\nATTACH kernel\nBIND BUFFER push AS push_constant",
        *(f"BIND BUFFER {name} AS storage DESCRIPTOR_SET 0 BINDING {binding}" for binding, name in names.items()),
        "END\nRUN pipeline {} {} {}\n".format(*case.groups),
    ])


def run_on_lavapipe(case, text):
    """The bytes of the output. lavapipe would spend minutes unrolling and optimising some of these kernels."""
    script = amber.Parser(case.module, text.replace(" Unroll\n", " DontUnroll\n")).parse()
    try:
        environment = runner.lavapipe(case.needs_16_lanes) | {"GALLIVM_PERF": "nopt"}
        lanes = runner.Plan().execute(environment).number("subgroup N")
    except errors.PeerError as error:
        skip(error)
    if case.needs_16_lanes and lanes != 16:
        skip("lavapipe has no 16-lane subgroups here")
    plan = runner.ScriptPlan(script)
    plan.add_run(script.steps[0])
    plan.add("save", plan.buffers[script.buffers["output"]], "output")
    return plan.execute(environment).files["output"]


def expectation(case, text):
    kept = Path("lavapipe-results") / hashlib.sha256(text.encode()).hexdigest()
    if not kept.exists():
        kept.parent.mkdir(exist_ok=True)
        kept.write_bytes(run_on_lavapipe(case, text))
    data = kept.read_bytes()
    values = struct.unpack(f"<{case.output_words}{'f' if case.tolerance else 'I'}", data)
    assert -777.0 not in values and len(set(values)) >= 0.4 * len(values), f"{case.module}: the inputs make no sense"
    if not case.tolerance:
        return f"EXPECT output IDX 0 EQ {' '.join(map(str, values))}\n"
    return f"EXPECT output IDX 0 TOLERANCE {case.tolerance:.1e} EQ {' '.join(f'{value:.9e}' for value in values)}\n"


with tempfile.TemporaryDirectory() as name:
    scripts = [Path(name) / f"{case.module}.amber" for case in CASES]
    for case, path in zip(CASES, scripts):
        text = script_without_expectations(case)
        path.write_text(text + expectation(case, text), "utf-8")
    run_scripts(scripts)

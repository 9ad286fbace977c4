"""The features and workloads pass after spirv-opt -O, which gives them phis and other shapes of control flow."""

import re
import tempfile
from pathlib import Path

from common import SOURCE, run_scripts, tool

SHADER = re.compile(r"^(SHADER compute \S+) (GLSL|SPIRV-ASM)( TARGET_ENV (\S+))?\n(.*?)^END$", re.MULTILINE | re.DOTALL)


def optimise(match, module):
    head, language, target_clause, target, source = match.groups()
    target = target or "spv1.0"
    if language == "GLSL":
        tool("glslangValidator", "--quiet", "-V", "--target-env", target.replace("spv", "spirv"), "--stdin", "-S", "comp",
             "-o", module, stdin=source.encode())
    else:
        tool("spirv-as", "--target-env", target, "-", "-o", module, stdin=source.encode())
    optimised = tool("spirv-opt", "-O", module, "-o", "-")
    return f"{head} SPIRV-HEX{target_clause or ''}\n{optimised.hex(' ')}\nEND"


with tempfile.TemporaryDirectory() as name:
    folder = Path(name)
    scripts = []
    for original in sorted([*SOURCE.glob("kernels/features/*.amber"), *SOURCE.glob("kernels/workloads/*.amber")]):
        text, count = SHADER.subn(lambda match: optimise(match, folder / "module.spv"), original.read_text("utf-8"))
        assert count > 0, f"{original} has no shader that this test can read"
        scripts.append(folder / original.name)
        scripts[-1].write_text(text, "utf-8")
    run_scripts(scripts)

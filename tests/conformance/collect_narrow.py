"""Collects llama.cpp's kernels that compute in halves or bytes, and prints their folder. Run as SCRIPT SHARED.

SHARED/peer/third-party leaves these out, since Mesa's driver cannot run them. This runs it with their capabilities."""

import os
import runpy
import sys
from pathlib import Path

NARROW = {9, 39}  # Float16, Int8
ALSO = {11, 22, 63, 67, 4464, 4466, 4467}  # Int64, Int16, subgroup arithmetic and clusters, float controls

main = runpy.run_path(str(Path(sys.argv.pop()) / "peer/third-party"))["main"]
collector = main.__globals__
collector["CAPABILITIES"].update(dict.fromkeys(NARROW | ALSO, 42))
carve_all = collector["carve"]


def is_narrow(module):
    return any(op == collector["OP_CAPABILITY"] and args[0] in NARROW for op, args in collector["instructions"](module))


collector["carve"] = lambda library: ((name, module) for name, module in carve_all(library) if is_narrow(module))
os.environ["QPURIG_PEER"] = str(Path(os.environ.get("QPURIG_PEER", Path.home() / ".cache/qpurig-peer")) / "narrow")
main()

"""Every kernel of llama.cpp that fits the GPU compiles, with the checkers on; the others are refused with the cause."""

import subprocess
import sys

from common import OPTIONS, QPURIG, VERSIONS, third_party

LIMITS = {
    "invocations": "invocations in a workgroup (the GPU's limit is 256)",
    "shared bytes": "bytes of shared memory (the GPU's limit is 16384)",
    "push constant bytes": "bytes of push constants (the GPU's limit is 128)",
    "buffers": "storage buffers (the GPU's limit is 8)",
}


def is_right(done, over_limit):
    if over_limit == "-":
        return done.returncode == 0 and "MESA_SHADER_COMPUTE" in done.stdout
    needs = [need.split(" ", 1) for need in over_limit.split(", ")]
    return done.returncode == 1 and all(f"{count} {LIMITS[what]}" in done.stdout for count, what in needs)


folder, rows = third_party()
assert rows
wrong = 0
for version in VERSIONS:
    for row in rows:
        command = [QPURIG, "compile", "--v3d", version, *OPTIONS, folder / row["file"]]
        done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False)
        if not is_right(done, row["over limit"]):
            print(f"V3D {version}, {row['file']} (over limit: {row['over limit']}): {done.stdout}")
            wrong += 1
print(f"{len(rows)} modules for each version; {wrong} wrong")
sys.exit(wrong > 0)

"""Every kernel of llama.cpp that fits the GPU compiles, with the checkers on; the others are refused with the cause."""

import re
import subprocess
import sys

from common import OPTIONS, QPURIG, VERSIONS, third_party

# The words of the message, our limit, and that of Mesa's driver.
LIMITS = {
    "invocations": ("invocations in a workgroup", 1024, 256),
    "shared bytes": ("bytes of shared memory", 65536, 16384),
    "push constant bytes": ("bytes of push constants", 256, 128),
    "buffers": ("storage buffers", 32, 8),
}


def is_right(done, over_limit):
    needs = [(int(count), *LIMITS[what]) for count, what in re.findall(r"(\d+) ([^,]+)", over_limit)]
    refusals = [f"{count} {words} (the GPU's limit is {ours})" for count, words, ours, _ in needs if count > ours]
    notes = [f"{count} {words} (v3dv's limit is {of_mesa})" for count, words, _, of_mesa in needs]
    wanted = refusals or ["MESA_SHADER_COMPUTE", *notes]
    return done.returncode == bool(refusals) and all(text in done.stdout for text in wanted)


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

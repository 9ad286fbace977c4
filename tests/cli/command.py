"""What the tests of the qpurig command share. Each test works in an empty folder of its own."""

import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

QPURIG = os.environ["QPURIG"]
FILES = Path(__file__).resolve().parent / "files"
KERNELS = FILES.parents[2] / "kernels"

SOURCE = """#version 450
layout(local_size_x = 4) in;
layout(constant_id = 1) const uint step = 1;
layout(binding = 0) buffer B { uint b[]; };
void main() { b[gl_GlobalInvocationID.x] += step; }
"""


def script(source=SOURCE, groups=1, expect="EXPECT b IDX 0 EQ 11 12 13 14"):
    return f"""#!amber
SHADER compute s GLSL
{source}END
BUFFER b DATA_TYPE uint32 SIZE 4 SERIES_FROM 10 INC_BY 1
PIPELINE compute p
  ATTACH s
  BIND BUFFER b AS storage DESCRIPTOR_SET 0 BINDING 0
END
RUN p {groups} 1 1
{expect}
"""


# These need no shader.
PASSES = "#!amber\nBUFFER b DATA_TYPE int32 DATA 1 END\nEXPECT b IDX 0 EQ 1\n"
FAILS = PASSES.replace("EQ 1", "EQ 2")
SKIPS = "#!amber\nSHADER tessellation_control t GLSL\nEND\n"


def rows(text):
    header, *lines = text.splitlines()
    return [dict(zip(header.split("\t"), line.split("\t"), strict=True)) for line in lines]


def verdicts(report):
    return re.findall(r"^(?:not )?ok .*", report, re.MULTILINE)


class Case(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(folder.name)

    def write(self, name, contents):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(contents if isinstance(contents, bytes) else contents.encode())
        return name

    def qpurig(self, *arguments, status=0, **more):
        done = subprocess.run([QPURIG, *arguments], capture_output=True, encoding="utf-8", errors="replace",
                              timeout=500, check=False, **more)
        self.assertEqual(done.returncode, status, done.stdout[-3000:] + done.stderr)
        return done

    def run_on_host(self, *arguments, status=0):
        return self.qpurig("run", "--on", "host", *arguments, status=status).stdout

    def prove(self, report):
        """Gives what Perl's prove says of the report, in which it must find no fault of syntax."""
        done = subprocess.run(["prove", "--exec", "cat", self.write("report.tap", report)], capture_output=True,
                              text=True, check=False)
        self.assertNotIn("Parse errors", done.stdout)
        return done.stdout

"""The labgrid example, against labgrid's QEMU driver."""

import os
import subprocess
import sys
import unittest
from pathlib import Path

from boards import BUILD, BoardCase
from command import FAILS, KERNELS, QPURIG, verdicts

EXAMPLE = KERNELS.parent / "examples/labgrid"
SYSTEM_PYTHON = "/usr/bin/python3"


class Labgrid(BoardCase):
    def test_the_example(self):
        done = subprocess.run([EXAMPLE / "run_on_target.py", EXAMPLE / "qemu.yaml", QPURIG, "run", "--junit", "x.xml",
                               *self.scripts("a"), self.write("b.amber", FAILS)], capture_output=True, text=True,
                              env={**os.environ, "LG_IMAGE": str(BUILD / "kernel8.img")}, timeout=300, check=False)
        self.assertEqual((done.returncode, verdicts(done.stdout)), (1, ["ok 1 - a", "not ok 2 - b"]), done.stderr)
        self.assertIn('failures="1"', Path("x.xml").read_text())


if __name__ == "__main__":
    if subprocess.run([SYSTEM_PYTHON, "-c", "import labgrid"], capture_output=True, check=False).returncode:
        print("skipped: the package python3-labgrid is not installed")
        sys.exit(77)
    unittest.main()

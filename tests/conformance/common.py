"""What the conformance scripts share. Each is run as SCRIPT QPURIG SHARED [OPTION...]; the options go to qpurig."""

import csv
import os
import subprocess
import sys
from pathlib import Path

QPURIG, SHARED, OPTIONS = sys.argv[1], Path(sys.argv[2]), sys.argv[3:]
VERSIONS = ("42", "71")


def skip(reason):
    print(f"skipped: {reason}")
    sys.exit(77)


def tool(*command, stdin=b""):
    return subprocess.run(command, input=stdin, stdout=subprocess.PIPE, check=True).stdout


def third_party():
    """The folder of llama.cpp's modules, and the rows of its index."""
    folder = Path(os.environ.get("QPURIG_PEER", Path.home() / ".cache/qpurig-peer")) / "third-party"
    if not (SHARED / "peer").is_dir() or not (folder / "index.tsv").is_file():
        skip(f"no third-party modules; {SHARED}/peer/third-party collects them")
    with open(folder / "index.tsv", encoding="utf-8") as index:
        return folder, list(csv.DictReader(index, delimiter="\t"))


def run_scripts(scripts):
    """Runs the scripts for both versions, and exits: with 0 only if every one passed."""
    assert scripts
    failed = False
    for version in VERSIONS:
        command = [QPURIG, "run", "--on", "host", "--v3d", version, "--fail-on-skip", *OPTIONS, *scripts]
        done = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
        passed = sum(line.startswith("ok ") for line in done.stdout.splitlines())
        if done.returncode or passed != len(scripts):
            print(done.stdout)
            failed = True
        print(f"V3D {version}: {passed} of {len(scripts)} passed")
    sys.exit(failed)

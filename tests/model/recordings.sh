#!/bin/bash
# recordings.sh QPURIG CMAKE ARCHIVE: the jobs that Mesa submitted under `qpurig simulate` leave the same memory as they
# did then, also in another order of threads.
set -euo pipefail
qpurig=$1 cmake=$2 archive=$3
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
"$cmake" -E tar xf "$archive"

for seed in 0 1; do
    "$qpurig" run --on host --fail-on-skip --format brief --model-seed "$seed" 42 71 | sed '/^pass /d'
done

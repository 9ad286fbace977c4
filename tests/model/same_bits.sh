#!/bin/bash
# same_bits.sh QPURIG PROBES VERSION: the model gives the same bits in a firmware image as on the host, also for
# special functions, NaNs, denormals and conversions out of range.
set -euo pipefail
qpurig=$1 probes=$2 version=$3
command -v qemu-system-aarch64 >/dev/null || { echo "skipped: there is no QEMU" && exit 77; }

printed() {
    "$qpurig" run --on "$1" --v3d "$version" "$probes"/0[1-4]_*_"$version".job | grep '^# 0x'
}

on_host=$(printed host)
in_qemu=$(printed qemu)
diff <(echo "$on_host") <(echo "$in_qemu")

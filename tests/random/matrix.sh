#!/bin/bash
# matrix.sh QPURIG FILE...: runs the files on both versions with both real allocators, each plain, with forced spills,
# with few registers, and at both thread counts. Nothing may fail or be skipped.
set -euo pipefail
qpurig=$1
folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT
"$qpurig" pack -o "$folder/all.suite" "${@:2}"

status=0
for version in 42 71; do
    for allocator in ssa graph; do
        for variation in '' --force-spills=8 --max-regs=12 --threads=2 --threads=4; do
            options=(--v3d="$version" --ra="$allocator" ${variation:+"$variation"})
            "$qpurig" run --on host --fail-on-skip --timeout=600 "${options[@]}" "$folder/all.suite" >"$folder/report" ||
                status=1
            echo "${options[*]}: $(grep -c '^ok [^#]*$' "$folder/report") of $(($# - 1)) pass"
            grep -E '^not ok|# SKIP|^  message:' "$folder/report" || true
        done
    done
done
exit $status

#!/bin/bash
# mesa_jobs.sh QPURIG EVIDENCE VERSION QPUS: Mesa's jobs pass on the model with Mesa's recorded counts, in several
# thread orders, and with the other guesses about the hardware.
set -euo pipefail
qpurig=$1 evidence=$2 version=$3 qpus=$4
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# One kernel retries an atomic, so its counts depend on the order of threads.
counts() {
    awk -F '\t' 'NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i; next }
        $1 == "atomic_contended_return" { print $1, $at["result"]; next }
        { print $1, $at["result"], $at["threads"], $at["executed"], $at["scratch_words"], $at["tmu_lookups"] }' "$1" |
        sort
}

run() {
    "$qpurig" run --on host --v3d "$version" --model-qpus "$qpus" --tsv "$work/found.tsv" "$@" \
        "$evidence/jobs/$version"/*.job >"$work/report" && return
    grep -A 5 '^not ok' "$work/report"
    exit 1
}

for seed in 0 1 2; do
    run --model-seed "$seed"
    diff <(counts "$evidence/jobs/counts-$version.tsv") <(counts "$work/found.tsv")
done

# Padding lanes steer one kernel through a block or past it, so here only the results are the same.
run --model-other-guesses

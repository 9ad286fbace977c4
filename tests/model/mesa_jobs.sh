#!/bin/bash
# mesa_jobs.sh QPURIG SHARED VERSION QPUS: Mesa's jobs pass on the model with Mesa's recorded counts, in several
# thread orders, and with the other guesses about the hardware.
set -euo pipefail
qpurig=$1 evidence=$2/evidence version=$3 qpus=$4
[ -d "$evidence/jobs/$version" ] || { echo "skipped: there is no $evidence" && exit 77; }
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# One kernel retries an atomic, so its counts depend on the order of threads.
counts() {
    awk -F '\t' 'NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i; next }
        $1 == "atomic_contended_return" { print $1, $at["result"]; next }
        { print $1, $at["result"], $at["threads"], $at["executed"], $at["scratch_words"], $at["tmu_lookups"] }' "$1" |
        sort
}

for variation in --model-seed=0 --model-seed=1 --model-seed=2 --model-other-guesses; do
    "$qpurig" run --on host --v3d "$version" --model-qpus "$qpus" "$variation" --tsv "$work/found.tsv" \
        "$evidence/jobs/$version"/*.job >"$work/report" || { grep -A 5 '^not ok' "$work/report" && exit 1; }
    diff <(counts "$evidence/mesa-run-$version.tsv") <(counts "$work/found.tsv")
done

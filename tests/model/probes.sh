#!/bin/bash
# probes.sh QPURIG PROBES VERSION: every probe runs, and the probes of each open question tell apart two models that
# answer it differently.
set -euo pipefail
qpurig=$1 probes=$2 version=$3

run() {
    "$qpurig" run --on host "$@"
}

fail() {
    echo "$1" >&2
    exit 1
}

for question in 01 02 03 04 05 06 07 08 09; do
    report=$(run --against-model "$probes/$question"_*_"$version".job) || fail "$report"
    grep -q '^ *different_words: [1-9]' <<<"$report" || fail "the probes of question $question find no difference"
    grep -q '^ *on_model: 0x' <<<"$report" || fail "the probes of question $question list no difference"
done

# The last question is one of time. The two models take 40 and 100 slots, of 4 clocks, for a lookup.
run "$probes"/10_*_"$version".job >/dev/null
cycles() {
    run "${@:2}" "$probes/10_$1_$version.job" | sed -n 's/^  cycles: //p'
}
latency() {
    echo $((($(cycles tmu_miss "$@") - $(cycles baseline "$@")) / 1000 + 8))
}
found="$(latency) $(latency --model-other-guesses)"
[ "$found" = "160 400" ] || fail "the latency probe gives $found, wanted 160 400"

report=$(run "$probes/09_branch_lanes_$version.job")
grep -q '^# 0x80040: 0x00000001$' <<<"$report" || fail "$report"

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

for question in 01 02 03 04 05 06 07 08 09 12; do
    report=$(run --against-model "$probes/$question"_*_"$version".job) || fail "$report"
    grep -q '^ *different_words: [1-9]' <<<"$report" || fail "the probes of question $question find no difference"
    grep -q '^ *on_model: 0x' <<<"$report" || fail "the probes of question $question list no difference"
done

# The probes of drawing are scripts, for both versions. Of their questions, the two models differ on ties.
run --v3d "$version" --fail-on-skip "$probes"/13_*.amber >/dev/null || fail "a probe of drawing fails"
for name in fill_rule points_and_lines; do
    report=$(run --v3d "$version" --against-model "$probes/13_$name.amber")
    grep -q '^ *different_words: [1-9]' <<<"$report" || fail "the probe 13_$name finds no difference"
done

# The tenth question is one of time. The two models take 40 and 100 slots, of 4 clocks, for a lookup.
run "$probes"/10_*_"$version".job >/dev/null
cycles() {
    run "${@:2}" "$probes/10_$1_$version.job" | sed -n 's/^  cycles: //p'
}
latency() {
    echo $((($(cycles tmu_miss "$@") - $(cycles baseline "$@")) / 1000 + 8))
}
found="$(latency) $(latency --model-other-guesses)"
[ "$found" = "160 400" ] || fail "the latency probe gives $found, wanted 160 400"

# Each probe of an unproven form fills the threads of a QPU and finds nothing wrong on the model. With the form
# changed as a board might get it wrong, it must say so.
folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT
verdicts() {
    run "$1" | sed -n 's/^# 0x801[0-9a-f]*: //p' | tr ' ' '\n' | sort -u | xargs
}
while read -r name versions wanted change; do
    [[ $versions == *$version* ]] || continue
    probe=$probes/11_${name}_$version.job
    threads=$(run "$probe" | sed -n 's/^# 0x800[0-9a-f]*: //p' | grep -o '0x0000000[1-4]' | sort -u | wc -l)
    [ "$threads" = 4 ] || fail "$name runs $threads threads on the first QPU, wanted 4"
    [ "$(verdicts "$probe")" = 0x00000000 ] || fail "$name finds fault with the model"
    sed "$change" "$probe" >"$folder/changed.job"
    [[ $(verdicts "$folder/changed.job") == *$wanted* ]] || fail "$name does not notice $change"
done <<'END'
no_switch 42,71 0x00000001 s/add tmua, rf11, rf9; nop$/mov tmua, rf11; nop/
before_first_switch 42,71 0x00000001 s/add tmua, rf11, rf9; nop$/mov tmua, rf11; nop/
two_switches 71 0x00000001 s/ldtmu.rf12/ldtmu.rf14/; s/^round:/    mov rf12, 0; nop\nround:/
half_moves 71 0x0000000c s/rf14.ih/rf14.uh/
rotate_to_file 42 0x00000001 s/mov rf12, r0; rotate/mov rf12, rf14; rotate/
flag_b 42,71 0x00000001 s/mov.ifb/mov.ifa/
END

report=$(run "$probes/09_branch_lanes_$version.job")
grep -q '^# 0x80040: 0x00000001$' <<<"$report" || fail "$report"

#!/bin/bash
# image.sh MACHINE IMAGE QPURIG: boots the real image, alone and through `qpurig run`.
set -euo pipefail
machine=$1 image=$2 qpurig=$3
here=$(dirname "$0")
# shellcheck source=tests/boot/qemu.sh
. "$here/qemu.sh"

size=$(($(stat -c %s "$image") - $(stat -c %s "${qpurig%/*}/builtin.suite")))
echo "the image has $size bytes without its suite"
[ "$size" -le $((1280 * 1024)) ] || fail "that is more than 1.25 MiB"

sed 's/EQ 3 6 9 12/EQ 3 6 8 12/' "$here/triple.amber" >"$work/wrong.amber"
"$qpurig" pack -o "$work/right.suite" "$here/triple.amber"
"$qpurig" pack -o "$work/wrong.suite" "$work/wrong.amber" "$here/triple.amber"

boot 0 "${semihosting[@]}" -kernel "$image" -initrd "$work/right.suite"
shows '^TAP version 13$' '^#.*QEMU' '^1\.\.1$' '^ok 1 - triple'
prove --exec cat "$work/output"

boot 1 "${semihosting[@]}" -kernel "$image" -initrd "$work/wrong.suite"
shows '^not ok 1 - wrong' '^ok 2 - triple'

run=("$qpurig" run --on qemu)
[ "$machine" != virt ] || run+=(--v3d 71)
export QPURIG_QEMU_MACHINE=$machine
"${run[@]}" "$here/triple.amber" >"$work/output"
shows '^ok 1 - triple'
lacks '^# stub'

# However the command ends, its QEMU ends too. Job control keeps a background job from ignoring SIGINT.
sed 's/^RUN .*/REPEAT 500000\n&\nEND/' "$here/triple.amber" >"$work/long.amber"
set -m
for signal in INT KILL; do
    rm -f "$work/report"
    mkfifo "$work/report"
    "${run[@]}" "$work/long.amber" >"$work/report" &
    command=$!
    exec 3<"$work/report"
    grep -q '^# running' <&3 || fail "the long test did not start"
    emulator=$(cat "/proc/$command/task/$command/children")
    kill -s $signal $command
    wait $command && fail "the command passed despite SIG$signal"
    for _ in $(seq 100); do
        grep -sq '^State:.[^Z]' "/proc/${emulator% }/status" || continue 2
        sleep 0.1
    done
    kill -s KILL "${emulator% }"
    fail "QEMU outlived SIG$signal"
done

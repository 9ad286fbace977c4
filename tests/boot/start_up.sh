#!/bin/bash
# start_up.sh MACHINE IMAGE: boots firmware/trial.c, to try the start-up code and the exception report.
set -euo pipefail
machine=$1 image=$2
# shellcheck source=tests/boot/qemu.sh
. "$(dirname "$0")/qemu.sh"

runs_to_its_end() {
    shows '^AArch(32|64) on .*, emulated$' '^denormal 0x400000, root 1.414214$' '^unaligned 123456789abc.*xyz$' \
        '^errno works$' '^heap is bounded$' '^stack 2048 KiB$' '^probes survive$' '^an open line$'
}

printf 'from the host\0' >"$work/initrd"
boot 42 "${semihosting[@]}" -kernel "$image" -initrd "$work/initrd"
runs_to_its_end
shows '^initrd from the host$' '^header UART not wanted$'

# The stub finds this word in the device tree, which only virt makes by itself. That machine also runs on another CPU.
if [ "$machine" = virt ]; then
    boot 42 "${semihosting[@]}" -kernel "$image" -append 'uart=uart=header' -cpu cortex-a72
    runs_to_its_end
    shows '^header UART wanted$'
fi

# With no semihosting the call returns, and the trial resets the machine.
boot 0 -kernel "$image"
runs_to_its_end

# A text offset of 0x80000 has QEMU load the image where older boot firmware does, so that it must move itself.
cp "$image" "$work/low.img"
printf '\010' | dd of="$work/low.img" bs=1 seek=10 conv=notrunc status=none
boot 42 "${semihosting[@]}" -kernel "$work/low.img"
runs_to_its_end

# The resident page takes the program back to EL2 and starts another image.
boot 42 "${semihosting[@]}" -kernel "$image" -initrd "$image"
shows 'hands over$'
runs_to_its_end

# crash KIND PATTERN...
crash() {
    boot 2 "${semihosting[@]}" -kernel "$image" -append "crash=$1"
    shift
    shows '^an open line$' "$@"
    tail -n 1 "$work/output" | grep -q '^Bail out! ' || fail "the last line is no bail-out"
}

crash read '^# CPU exception: data abort$' 'cause: unmapped address$' 'while reading 0x0*1234$' ' [rx][0-9]+ +0x0*1234'
cat "$work/output"
crash write '^# CPU exception: data abort$' 'while writing 0x0*1234$'
crash jump '^# CPU exception: prefetch abort$' 'while fetching 0x0*1234$' '^#   pc  0x0*1234 '
crash undefined '^Bail out! CPU exception: undefined instruction at pc 0x4?0*2[0-9a-f]{5}$'
crash stack 'the stack overflowed$'
crash abort '^Bail out! abort\(\) was called from'

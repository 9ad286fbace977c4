# shellcheck shell=bash
# What the scripts that boot an image share. Source it with the machine's name in $machine.

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

machines=$(qemu-system-aarch64 -machine help)
if ! grep -q "^${machine:?} " <<<"$machines"; then
    echo "skipped: this QEMU has no $machine"
    exit 77
fi

qemu=(qemu-system-aarch64 -display none -monitor none -nic none -machine "$machine")
if [ "$machine" = virt ]; then
    cpu=cortex-a72
    [[ $(qemu-system-aarch64 -cpu help) != *cortex-a76* ]] || cpu=cortex-a76
    qemu+=(-machine virtualization=on -cpu "$cpu" -m 1G)
fi
# shellcheck disable=SC2034 # for the scripts that source this one
semihosting=(-semihosting-config 'enable=on,target=native')

fail() {
    echo "FAILED: $*"
    cat "$work/output"
    exit 1
}

# boot STATUS QEMU-ARGUMENT...
boot() {
    local wanted=$1 found=0
    shift
    timeout 200 "${qemu[@]}" -serial stdio -no-reboot "$@" </dev/null >"$work/output" 2>&1 || found=$?
    [ "$found" = "$wanted" ] || fail "exit status $found, wanted $wanted, with $*"
}

# shows PATTERN...
shows() {
    local pattern
    for pattern; do
        grep -aEq -- "$pattern" "$work/output" || fail "no line matches $pattern"
    done
}

lacks() {
    ! grep -aEq -- "$1" "$work/output" || fail "a line matches $1"
}

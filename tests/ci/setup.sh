#!/bin/bash
# setup.sh SCRIPT: runs ci/setup on made-up systems, whose PATH holds only stand-ins for apt and a few plain tools.
set -euo pipefail
setup=$1
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir "$work/bin"
ln -s "$(command -v grep)" "$(command -v env)" "$work/bin"

stand_in() {
    printf '#!/bin/bash\n%s\n' "$2" >"$work/bin/$1"
    chmod +x "$work/bin/$1"
}

# on_system USER-ID PATTERN-OF-ABSENT-PACKAGES [CPU]
on_system() {
    stand_in id "echo $1"
    stand_in dpkg-query "[[ \$4 =~ ^($2)\$ ]] || echo install ok installed"
    PATH=$work/bin HOSTTYPE=${3:-x86_64} "$setup" >"$work/output"
}

fail() {
    echo "FAILED: $1"
    cat "$work/output"
    exit 1
}

shows() {
    grep -Eq -- "$1" "$work/output" || fail "no line matches $1"
}

lacks() {
    ! grep -Eq -- "$1" "$work/output" || fail "a line matches $1"
}

on_system 0 '.*'
shows 'no apt'
shows '^ +gcc-arm-none-eabi$'

stand_in apt-get 'echo "apt-get $*"'
stand_in sudo 'echo -n "sudo " && "$@"'

on_system 1000 gcc-multilib
lacks .

on_system 1000 'gcc-multilib|gcc-aarch64.*' aarch64
lacks .

on_system 0 'gcc-multilib|mtools|picolibc.*'
shows '^Installing mtools picolibc-aarch64-linux-gnu$'
shows '^apt-get .* install .*--no-remove .* mtools picolibc-aarch64-linux-gnu$'

on_system 1000 'mtools|gcc-aarch64.*|picolibc.*'
shows '^Leaving out the Pi 5 image: .*gcc-multilib'
shows '^sudo apt-get .* install .* mtools$'

stand_in apt-get '[[ $* != *--simulate* ]] && echo "apt-get $*"'
on_system 0 'gcc-multilib|picolibc.*'
shows '^Leaving out the Pi 5 image: apt has no way'
lacks ' install --yes'

#!/bin/bash
# verbs.sh QPURIG [EVIDENCE]: asm and disasm as a user runs them; with EVIDENCE, on all of Mesa's encodings instead.
set -euo pipefail
qpurig=$1

same() {
    [ "$1" = "$2" ] || { printf 'wanted: %s\nfound:  %s\n' "$1" "$2"; exit 1; }
}

# outcome INPUT ARGUMENT...: both outputs with runs of spaces collapsed, then the exit status.
outcome() {
    local status=0
    printf '%b' "$1" | "$qpurig" "${@:2}" 2>&1 | tr -s ' \n' ' ' || status=$?
    echo "$status"
}

if [ $# = 2 ]; then
    for version in 42 71; do
        diff <(cut -f2 "$2/v$version.tsv" | tr -d ' ') \
            <(cut -f1 "$2/v$version.tsv" | "$qpurig" disasm --v3d "$version" | tr -d ' ')
    done
    exit
fi

same '0x3c003186bb800000 0' "$(outcome 'nop\r\n' asm)"
same '0x38003186bb03f000 0' "$(outcome 'nop' asm --v3d 71)"
same '0' "$(outcome '' asm)"
same 'nop ; mov r1, r0 0' "$(outcome '0x3ee03046bbe00003\n' disasm)"
same 'nop ; mov r1, r0 ; rotate.3 0' "$(outcome '0x3ee03046bbe00003\n' disasm --exact)"
# shellcheck disable=SC2016 # the quotes are the message's own
same 'qpurig: standard input:2:1: `frob` is neither an op nor a signal 1' "$(outcome 'nop\nfrob\n' asm)"
[[ $(outcome '0x0\n' disasm) == *'word 1 is no instruction of V3D 42'*'.word 0x0000000000000000 # '*' 1' ]]
[[ $(outcome '' disasm /no/such/file) == *'/no/such/file'*' 2' ]]

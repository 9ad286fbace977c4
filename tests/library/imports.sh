#!/bin/bash
# imports.sh HEADER LIBRARY: the header's first comment names every function of the C library that the library calls.
set -euo pipefail
listed=$(sed '/^#ifndef/q' "$1")
status=0
# The compiler adds calls of its own, and under fortification it renames some.
for name in $(nm --undefined-only --format=just-symbols "$2" | sed -E 's/^__(.*)_chk$/\1/; s/^_setjmp$/setjmp/'); do
    [[ $name =~ ^(_|mem|str) ]] || grep -qw "$name" <<<"$listed" || {
        echo "the library calls $name, which $1 does not list"
        status=1
    }
done
exit $status

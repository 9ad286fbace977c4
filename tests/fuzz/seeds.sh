#!/bin/bash
# seeds.sh QPURIG FOLDER SCRIPT...: makes valid inputs for each fuzz target, in FOLDER/TARGET, from the scripts.
set -euo pipefail
qpurig=$1 folder=$2
mkdir -p "$folder"/{amber,assembly,frames,job,spirv,suite}
folder=$(realpath "$folder")

version=42
for script in "${@:3}"; do
    name=$(basename "$script" .amber)
    suite=$folder/suite/$name.suite job=$folder/job/$name.job
    version=$((42 + 71 - version))
    cp "$script" "$folder/amber"
    "$qpurig" pack --v3d $version -o "$suite" "$script"
    if "$qpurig" compile --v3d $version "$suite" -o "$job" 2>/dev/null; then # not every script fits a job
        "$qpurig" pack -o "$folder/suite/$name-job.suite" "$job"
    fi
    # A suite holds each module whole, behind its length in bytes.
    perl -0777 -ne 'print substr($_, $-[0] + 4, unpack("V", $1)) if /(....)\x03\x02\x23\x07/s' "$suite" \
        >"$folder/spirv/$name.spv"
done

cat >"$folder/assembly/loop.s" <<'END'
top: eidx rf5; fmul rf6.l, rf2.abs, rf2.h   # a comment
mov tmuau, rf5; thrsw
add.pushz rf7, rf5, -3; mov.ifna rf8, rf5
ldunifrf.unifa
bu.anyap top, r:unif
.word 0x0
fmax rf1, rf2, 0.5
ldtmu.rf9
END
cat >"$folder/assembly/end.s" <<'END'
mov r0, rf2; multop -, rf0, rf0
recip rf4, r0; umul24 r1, r0, r0
nop; mov r5rep, r0; rotate.3
barrierid syncb; thrsw
thrsw
bl.na0 zero_addr+0x40 // another
thrsw; ldunif
tmuwt -
nop
END

# Two whole sessions, in the notation of fuzz_frames.c: one runs an upload, and one starts it as an image.
for last in 5 6; do
    python3 - $last >"$folder/frames/session-$last" <<'END'
import struct, sys, zlib
upload = bytes(56) + b"ARM\x64"
frames = [(1, 0, b""), (2, 9600, b""), (3, 0, upload), (4, len(upload), struct.pack("<I", zlib.crc32(upload))),
          (int(sys.argv[1]), 0, b""), (32, 0, b""), (32, 0, b""), (7, 0, b"")]
for number, (kind, argument, payload) in enumerate(frames):
    sys.stdout.buffer.write(struct.pack("<cBBHBB", b"!", kind, number, argument, 0, len(payload)) + payload)
END
done

#!/bin/bash
# seeds.sh QPURIG FOLDER SCRIPT...: makes valid inputs for each fuzz target, in FOLDER/TARGET, from the scripts.
set -euo pipefail
qpurig=$1 folder=$2
mkdir -p "$folder"/{amber,assembly,frames,ioctls,job,lists,spirv,suite}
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

# For each version, a program in the notation of fuzz_ioctls.c that makes every kind of call, and runs a dispatch and a
# transfer. Its first buffer lies at 0x20000.
for version in 42 71; do
    printf 'nop; nop; thrsw\nnop; nop; thrsw\nnop; nop\nnop; nop; thrsw\nnop; nop\nnop; nop\n' |
        "$qpurig" asm --v3d $version - >"$folder/ioctls/code"
    python3 - $version "$folder/ioctls/code" >"$folder/ioctls/calls-$version" <<'END'
import struct, sys
is_71 = sys.argv[1] == "71"
memory = bytearray(0x800)
def place(layout, *fields):
    memory.extend(bytes(-len(memory) % 8))
    memory.extend(struct.pack("<" + layout, *fields))
    return len(memory) - struct.calcsize("<" + layout)
code = place("6Q", *(int(word, 16) for word in open(sys.argv[2]).read().split()))
one, room = place("I28x", 1), place("32x")
multisync = place("QII2Q4I", 0, 1, 0, one, one, 1, 1, 3, 0)
transfer = (29 << 16, 0x20000, 4, 0, 0, 0x21000) if is_71 else (29 << 9, 0x20000, 4, 0, 0, 0x21018)
steps = [
    (0xC0406400, place("4i6Q", 0, 0, 0, 0, 3, room, 0, 0, 0, 0)), (0xC0106444, place("IIQ", 4, 0, 0)),
    (0xC0106442, place("4I", 0x4000, 0, 0, 0)), (0xC0106443, place("IIQ", 1, 0, 0)), (1, 0x20000),
    (0xC00864BF, place("II", 0, 1)), (0xC0286448, place("II32s", 0, 1, b"\x18")),
    (0x40586447, place("7I20xQ4IQI4x", 1 << 16, 1 << 16, 1 << 16, 0x110, is_71, 0x20005 + code - 4 * is_71, 0x20000,
                       one, 1, 0, 0, 1, multisync, 2)),
    (0x40586446, place("7I16x7IQI4x", *transfer, 0x40004, 1, 0, 0, 0, 1, 1, 0, 0, 0x3000)),
    (0xC0486440, place("10IQ4IQ", 0, 0, 0x20000, 0x20008, 0, 1, 1, 0x22000, 0x1000, 0x23000, one, 1, 1, 1, 0, 0)),
    (0xC02864C3, place("Qq4I", one, 0, 1, 3, 0, 0)), (0xC010644A, place("IIQ", 1, 0, room)),
    (0xC01064C1, place("IIiI", 1, 0, -1, 0)), (0xC01064C2, place("IIiI", 0, 0, 3, 0)),
    (0xC01064C4, place("QII", one, 1, 0)), (0xC00864C0, place("II", 1, 0)), (0x40086409, place("II", 1, 0)), (2, 0),
]
for index, step in enumerate(steps):
    struct.pack_into("<3I", memory, 12 * index, *step, 0)
sys.stdout.buffer.write(memory + bytes(is_71))
END
    rm "$folder/ioctls/code"
done

# Each frame of fuzz_lists.c, with one change that changes nothing.
for choice in 0 1 2 3 4 5 6 7; do
    printf '%b\0\0\0' "\\0$choice" >"$folder/lists/frame-$choice"
done

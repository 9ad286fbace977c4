"""--load-buffer, --expect-buffer and --save-buffer."""

import struct
import unittest
import zlib
from pathlib import Path

from command import PASSES, Case, script, verdicts

VECTORS = "#!amber\nBUFFER v DATA_TYPE vec3<float> DATA 1.0 2.0 3.0 4.0 5.0 6.0 END\n"


def npy(kind, shape, *values, fortran=False):
    header = f"{{'descr': '{kind}', 'fortran_order': {fortran}, 'shape': {shape}, }}".ljust(117) + "\n"
    letter = {"u4": "I", "f4": "f", "f8": "d", "c8": "d"}[kind[1:]]
    return b"\x93NUMPY\1\0\x76\0" + header.encode() + struct.pack(f"{kind[0]}{len(values)}{letter}", *values)


def pixels(path):
    """The width, and the bytes of an 8-bit RGBA file."""
    file, packed, at = Path(path).read_bytes(), b"", 8
    while at < len(file):
        size, kind = struct.unpack_from(">I4s", file, at)
        packed += file[at + 8:at + 8 + size] if kind == b"IDAT" else b""
        at += size + 12
    (width,), lines = struct.unpack_from(">I", file, 16), zlib.decompress(packed)
    plain = [[0] * (4 * width + 4)]
    for start in range(0, len(lines), 4 * width + 1):
        above, row = plain[-1], [0] * 4
        for i, byte in enumerate(lines[start + 1:start + 1 + 4 * width]):
            near = row[i], above[i + 4], above[i]
            paeth = min(near, key=lambda value: abs(near[0] + near[1] - near[2] - value))
            row.append((byte + (0, near[0], near[1], (near[0] + near[1]) // 2, paeth)[lines[start]]) % 256)
        plain.append(row)
    return width, [byte for row in plain[1:] for byte in row[4:]]


def image(name, kind, data):
    return f"IMAGE {name} FORMAT {kind} DIM_2D WIDTH 2 HEIGHT 1 DATA {data} END\n"


class Pictures(Case):
    def test_any_format_goes_out_and_comes_back(self):
        self.write("a.amber", "#!amber\n" + image("a", "B8G8R8A8_UNORM", "1 2 3 4 255 0 0 255")
                   + image("f", "R32G32B32A32_SFLOAT", "0.0 " * 8) + "BUFFER w DATA_TYPE uint32 SIZE 2 FILL 0\n")
        self.run_on_host("a.amber", "--save-buffer", "a=a.png", "--save-buffer", "a=a.npy")
        self.assertEqual(pixels("a.png"), (2, [3, 2, 1, 4, 0, 0, 255, 255]))
        self.assertIn(b"'shape': (1, 2, 4)", Path("a.npy").read_bytes())
        self.run_on_host("a.amber", "--expect-buffer", "a=a.png", "--load-buffer", "f=a.png", "--load-buffer", "w=a.png",
                         "--save-buffer", "f=f.png", "--save-buffer", "w=w.png,1")
        self.assertEqual([pixels("f.png"), pixels("w.png")], [pixels("a.png"), (1, pixels("a.png")[1])])
        for flag, message in (("--load-buffer=a=w.png", "its size is 1 x 2 pixels, and that of buffer a is 2 x 1"),
                              ("--load-buffer=a=" + self.write("x.png", Path("a.png").read_bytes()[:50]), "x.png: no sound PNG"),
                              ("--save-buffer=w=y.png", "give its width")):
            self.assertIn(message, self.run_on_host("a.amber", flag, status=1))

    def test_a_failed_check_is_drawn(self):
        found, wanted = [9, 9, 9, 255, 0, 0, 0, 255], [10, 9, 9, 255, 0, 0, 255, 255]
        start = "#!amber\n" + "".join(image(name, "R8G8B8A8_UNORM", " ".join(map(str, data)))
                                      for name, data in (("found", found), ("wanted", wanted)))
        checks = {"pair": "EXPECT found EQ_BUFFER wanted", "good": "EXPECT found IDX 0 EQ 9",
                  "pieces": "EXPECT found IDX 0 EQ 10\nEXPECT found IDX 1 0 SIZE 1 1 EQ_RGB 0 0 255"}
        self.run_on_host(*(self.write(f"{name}.amber", start + check) for name, check in checks.items()),
                         "--save-mismatch", "out", status=1)
        self.assertEqual(len(list(Path("out").iterdir())), 6)
        for name in ("pair", "pieces"):
            self.assertEqual([pixels(f"out/{name}.{kind}.png")[1] for kind in ("wanted", "found", "difference")],
                             [wanted, found, [65, 0, 0, 255, 0, 0, 255, 255]])


class Data(Case):
    def test_in_and_out(self):
        self.write("a.amber", script(expect=""))
        report = self.run_on_host("a.amber", "--load-buffer", "b=" + self.write("in.npy", npy("<u4", (2, 2), 5, 5, 5, 9)),
                                  "--expect-buffer", "b=" + self.write("a,b.bin", struct.pack("<4I", 6, 6, 6, 10)),
                                  "--save-buffer", "b=out.npy", "--save-buffer", "b=out.raw")
        self.assertNotRegex(report, "warning|sending|# =")
        self.assertEqual(Path("out.npy").read_bytes(), npy("<u4", (4,), 6, 6, 6, 10))
        self.assertEqual(Path("out.raw").read_bytes(), Path("a,b.bin").read_bytes())

    def test_padding_is_left_out_and_any_order_is_read(self):
        self.write("v.amber", VECTORS)
        self.write("other.npy", npy(">f4", (2, 3), 1, 4, 2, 5, 3, 6, fortran=True))
        self.run_on_host("v.amber", "--expect-buffer", "v=other.npy", "--save-buffer", "v=out.npy")
        self.assertEqual(Path("out.npy").read_bytes(), npy("<f4", (2, 3), 1, 2, 3, 4, 5, 6))

    def test_the_tolerance_is_for_each_value(self):
        self.write("v.amber", VECTORS)
        self.write("near.npy", npy("<f4", (6,), 1, 2, 3, 4, 5.25, 6))
        for tolerance, status in ((",0.25", 0), (",5%", 0), (",4%", 1), (",0.2", 1), ("", 1)):
            report = self.run_on_host("v.amber", "--expect-buffer", f"v=near.npy{tolerance}", status=status)
        self.assertIn("v.amber: buffer v, index 4: wanted 5.25, found 5.0", report)

    def test_a_large_buffer_of_a_failed_test_comes_whole_among_other_tests(self):
        self.write("big.amber", "#!amber\nBUFFER big DATA_TYPE uint8 SIZE 1000003 FILL 7\nEXPECT big IDX 0 EQ 9\n")
        wanted = bytes(range(251)) * 100 + bytes(1000003 - 25100)
        self.run_on_host("-j", "2", self.write("a.amber", PASSES), "big.amber", "--save-buffer", "big=out.bin",
                         "--load-buffer", "big=" + self.write("in.bin", wanted), status=1)
        self.assertEqual(Path("out.bin").read_bytes(), wanted)

    def test_a_wrong_file_is_named_and_fails_its_test_alone(self):
        files = [self.write("v.amber", VECTORS), self.write("a.amber", PASSES)]
        whole = npy("<f4", (6,), *range(6))
        for name, contents, message in (
                ("x.npy", npy("<f8", (6,), *range(6)), "its type is float64, and that of buffer v is float32"),
                ("x.npy", npy("<f4", (5,), *range(5)), "its size is 5 values, and that of buffer v is 6"),
                ("x.npy", npy("<c8", (1,), 0), "its type is '<c8'"), ("x.npy", whole[:-1], "it is cut short"),
                ("x.npy", whole[:50], "it is cut short inside"), ("x.npy", b"1, 2", "it does not start"),
                ("x.npy", npy("<f4", (1 << 31, 1 << 31)), "its header has no sound shape"),
                ("x.bin", bytes(24), "its size is 24 bytes, and that of buffer v is 32")):
            report = self.run_on_host(*files, "--load-buffer", "v=" + self.write(name, contents), status=1)
            self.assertIn(f"{name}: {message}", report)
            self.assertEqual(verdicts(report), ["not ok 1 - v", "ok 2 - a"])

    def test_no_output_replaces_data_that_is_read(self):
        name = self.write("a.amber", PASSES)
        self.write("b.bin", bytes(16))
        for reads in ("--load-buffer=b=b.bin", "--expect-buffer=b=b.bin"):
            for writes in ("--save-buffer=b=./b.bin", "--tsv=b.bin"):
                self.assertIn("overwrite", self.qpurig("run", "--on", "host", reads, writes, name, status=2).stderr)
        self.assertEqual(Path("b.bin").read_bytes(), bytes(16))

    def test_bad_usage(self):
        files = [self.write("a.amber", PASSES), self.write("b.amber", PASSES)]
        for flag, message in (("--load-buffer=b", "takes NAME=FILE"), ("--load-buffer=b=absent", "cannot read absent"),
                              ("--save-buffer=c=x", "no test has a buffer 'c'"), ("--save-buffer=b=x", "both a and b"),
                              ("--expect-buffer=b=x,-1", "takes a tolerance"), ("--save-buffer=b=a.amber", "overwrite")):
            self.assertIn(message, self.qpurig("run", "--on", "host", flag, *files, status=2).stderr)
        done = self.qpurig("run", "--on", "host", "--save-buffer=b=no/x", "a.amber", status=2)
        self.assertIn("cannot write no/x", done.stderr)


if __name__ == "__main__":
    unittest.main()

"""`qpurig sdcard`."""

import os
import re
import struct
import subprocess
import unittest
from pathlib import Path

from boards import BUILD, SEMIHOSTING, BoardCase, qemu_command
from command import verdicts


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


class Card(BoardCase):
    def closed_files(self):
        """Stand-ins for just the files that the command asks for."""
        os.mkdir("empty")
        complaints = self.qpurig("sdcard", "-o", "empty").stderr
        self.assertIn("to boot a Pi 4 B, the card still needs: start4.elf fixup4.dat bcm2711-rpi-4-b.dtb\n", complaints)
        self.assertIn("github.com/raspberrypi/firmware", complaints)
        for name in " ".join(re.findall(r"still needs: (.*)", complaints)).split():
            self.write(f"closed/{name}", name)
        return "closed"

    def test_the_files_come_back_out_of_the_image_and_boot(self):
        done = self.qpurig("sdcard", "-o", "carte é.img", "--firmware", self.closed_files(), "--ra", "graph",
                           "--skip", "b c", *self.scripts("a", "b c"))
        self.assertNotIn("still needs", done.stderr)
        card = Path("carte é.img").read_bytes()
        kind, first, count = struct.unpack_from("<4xB3xII", card, 446)
        self.assertEqual((card[510:512], kind, (first + count) * 512), (b"\x55\xaa", 0x0c, len(card)))
        self.assertEqual(card[first * 512 + 82:][:5], b"FAT32")
        os.mkdir("out")
        subprocess.run(["mcopy", "-s", "-i", f"carte é.img@@{first * 512}", "::*", "out"], check=True)
        files = contents("out")
        self.assertLessEqual(contents("closed").items(), files.items())
        config = files["config.txt"].decode()
        for kernel in re.findall(r"^kernel=(.*)", config, re.MULTILINE):
            self.assertEqual(files.get(kernel), (BUILD / kernel).read_bytes() if (BUILD / kernel).exists() else None)

        suite = re.search(r"^initramfs (\S+) 0x08000000$", config, re.MULTILINE)[1]
        command = qemu_command("out/kernel8.img", "-serial", "stdio", "-initrd", f"out/{suite}", "-append",
                               files["cmdline.txt"].decode(), *SEMIHOSTING)
        report = subprocess.check_output(command, stdin=subprocess.DEVNULL, text=True, timeout=300)
        self.assertEqual(verdicts(report), ["ok 1 - a", "ok 2 - b c # SKIP left out by the option skip"])
        self.assertIn("allocator: graph", report)
        self.assertNotIn("built into the image", report)
        self.assertNotIn("enable_rp1_uart", config)

        command = qemu_command("out/kernel8.img", "-serial", "stdio", "-append", files["cmdline.txt"].decode(),
                               *SEMIHOSTING)
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=300, check=False)
        self.assertEqual((done.returncode, verdicts(done.stdout)), (1, ["not ok 1 - suite"]))
        self.assertIn("the card needs tests.bin", done.stdout)

    def test_a_users_files_are_replaced_only_when_asked(self):
        self.write("card/config.txt", "mine")
        self.write("card/start4.elf", "theirs")
        before = contents("card")
        self.assertIn("card: config.txt", self.qpurig("sdcard", "-o", "card", status=2).stderr)
        self.assertEqual(contents("card"), before)
        self.assertNotIn("start4.elf", self.qpurig("sdcard", "-o", "card", "--force").stderr)
        self.qpurig("sdcard", "-o", "card", "--no-autorun", "--uart", "header", *self.scripts("a"))
        self.assertEqual(Path("card/cmdline.txt").read_text(), "autorun=off uart=header suite=required\n")
        self.assertRegex(Path("card/config.txt").read_text(), r"\[pi5\]\n.*\nenable_rp1_uart=1\npciex4_reset=0\n")
        self.write("card/cmdline.txt", "skip=a\n")
        self.assertIn("card: cmdline.txt", self.qpurig("sdcard", "-o", "card", status=2).stderr)

        self.assertIn("--force", self.qpurig("sdcard", "-o", self.write("mine.img", "mine"), status=2).stderr)
        self.assertEqual(Path("mine.img").read_text(), "mine")
        self.qpurig("sdcard", "-o", "mine.img", "--force")
        self.qpurig("sdcard", "-o", "mine.img")

    def test_bad_input_writes_nothing(self):
        self.write("bad.amber", "#!amber\nFROB\n")
        self.assertIn("bad.amber:2", self.qpurig("sdcard", "-o", "x.img", "bad.amber", status=1).stderr)
        self.assertIn("absent is no folder", self.qpurig("sdcard", "-o", "x.img", "--firmware", "absent", status=2).stderr)
        self.assertIn("mtools", self.qpurig("sdcard", "-o", "x.img", status=2, env={"PATH": "/absent"}).stderr)
        self.assertEqual(os.listdir(), ["bad.amber"])


if __name__ == "__main__":
    unittest.main()

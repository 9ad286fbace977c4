"""The link and the console of the real images, in QEMU."""

import re
import subprocess
import unittest

from boards import BUILD, SEMIHOSTING, BoardCase, Noise, qemu_command, with_ballast
from command import KERNELS, verdicts

PI4, VIRT = BUILD / "kernel8.img", BUILD / "kernel_virt.img"
needs_virt = unittest.skipUnless(VIRT.exists(), "the AArch64 images were left out")


class InQemu(BoardCase):
    def board(self, image=PI4, kind="tcp"):
        return self.cable(qemu_command(image, "-serial", "stdio", "-append", "autorun=off", *SEMIHOSTING), kind)

    def test_qemus_own_pseudo_terminal_during_the_built_in_suite(self):
        with subprocess.Popen(qemu_command(PI4, "-serial", "pty"), stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                              text=True) as qemu:
            try:
                on = re.search(r"/dev/pts/\d+", qemu.stdout.readline())[0]
                self.assertEqual(verdicts(self.qpurig("run", "--on", on, *self.scripts("a")).stdout), ["ok 1 - a"])
            finally:
                qemu.kill()

    def test_a_noisy_line_and_then_a_silent_board(self):
        cable = self.board()
        self.qpurig("pack", "-o", "x.suite", self.write("a.amber", with_ballast(1000)), *self.scripts("b", "c"))
        clean = self.qpurig("run", "--on", cable.on, "x.suite").stdout
        cable.to_board, cable.to_host = Noise(700, 3), Noise(700, 4)
        self.assert_same_report(self.qpurig("run", "--on", cable.on, "x.suite").stdout, clean)
        self.assertGreater(min(cable.to_board.faults, cable.to_host.faults), 2)

        cable.to_host, cable.said = bytes, b""
        cable.act_on(b"# running b", cable.fall_silent)
        done = self.qpurig("run", "--on", cable.on, "--timeout", "2", "x.suite", status=2)
        self.assertEqual(verdicts(done.stdout), ["ok 1 - a", "not ok 2 - b"])
        self.assertIn('silent for 7 s, since "# running b"', done.stderr)
        self.assertIn("\nBail out! ", done.stdout)

    def try_the_console(self, image, ram, unanswered):
        cable = self.board(image, "pty")
        free = hex(ram + 0x0e000000)
        answers = self.type_at(cable, "peek 0", "poke 0 1", f"peek {unanswered}", f"poke {free} 0x1234", f"peek {free}",
                               "info")
        for answer in answers[:3]:
            self.assertIn("aborted", answer)
        self.assertIn(": 0x00001234", answers[4])
        self.assertRegex(answers[5], "device +model")
        return cable

    def test_the_aarch32_console_survives_aborts_and_reboots(self):
        cable = self.try_the_console(PI4, 0, "0xfec04000")
        self.assertEqual(self.type_at(cable, "mailbox 0x1", "reboot")[0], "4 bytes: 0x000548e1\n")
        self.assertEqual(cable.said.count(b"# press a key"), 0)
        self.assertGreaterEqual(cable.said.count(b"lists the console's commands"), 2)

    @needs_virt
    def test_the_aarch64_console_survives_aborts(self):
        self.try_the_console(VIRT, 0x40000000, "0x09f00000")

    def test_chainload_starts_another_image(self):
        cable = self.board(kind="pty")
        self.qpurig("chainload", "--on", cable.on, "--detach", BUILD / "tests/boot/trial-aarch32.img")
        self.type_at(cable, "help")  # the trial ends QEMU, and the cable starts the first image again
        self.assertIn(b"probes survive", cable.said)

    @needs_virt
    def test_the_host_and_both_images_emit_the_same_code(self):
        names = ("workloads/fft64_registers", "features/atomic_shared", "features/constant_table")
        self.qpurig("pack", "-o", "x.suite", *(KERNELS / f"{name}.amber" for name in names))
        for version in ("42", "71"):
            self.qpurig("pack", "-o", "v.suite", "--v3d", version, "x.suite")
            reports = [self.run_on_host("v.suite")]
            for image in (PI4, VIRT):
                command = qemu_command(image, "-serial", "stdio", "-initrd", "v.suite", *SEMIHOSTING)
                reports.append(subprocess.check_output(command, stdin=subprocess.DEVNULL, text=True, timeout=500))
            host, aarch32, aarch64 = (re.findall(r"code_checksum: (\w+)", report) for report in reports)
            self.assertGreaterEqual(len(host), len(names))
            self.assertEqual((aarch32, aarch64), (host, host))


if __name__ == "__main__":
    unittest.main()

"""The link, the console and the run at boot, against simulated/board.c."""

import fcntl
import os
import re
import socket
import subprocess
import termios
import time
import unittest
from pathlib import Path

from boards import BoardCase, Noise, with_ballast
from command import FAILS, PASSES, QPURIG, rows, verdicts

IMAGE = bytes(56) + b"ARM\x64" + bytes(1000)


class Simulated(BoardCase):
    def board(self, kind="tcp", command_line="autorun=off", reset_status="0x1000"):
        if not Path("card.suite").exists():
            self.qpurig("pack", "-o", "card.suite", *self.scripts("first"), self.write("second.amber", FAILS),
                        self.write("third one.amber", PASSES))
        return self.cable([os.environ["SIMULATED_BOARD"], "card.suite", command_line, reset_status], kind)

    def run_on(self, cable, *arguments, status=0):
        return self.qpurig("run", "--on", cable.on, "--device", "model", *arguments, status=status)

    def events(self):
        return Path("board.log").read_text().splitlines()

    def wait_until(self, condition):
        deadline = time.monotonic() + 60
        while not condition():
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.02)


class Line(Simulated):
    def test_a_serial_line_is_sped_up_and_left_as_it_was(self):
        cable = self.board("pty")
        speeds = set()
        cable.to_host = lambda data: speeds.add(termios.tcgetattr(cable.terminal)[4]) or data
        self.assertEqual(verdicts(self.run_on(cable, *self.scripts("a")).stdout), ["ok 1 - a"])
        self.assertIn(termios.B921600, speeds)
        self.wait_until(lambda: self.events()[-1] == "divisor 26+3/64")
        self.assertEqual(list(dict.fromkeys(self.events())),
                         ["divisor 26+3/64", "divisor 3+16/64", "watchdog armed", "watchdog stopped"])

    def test_a_rate_out_of_reach_only_slows_the_run(self):
        done = self.run_on(self.board("pty"), "--baud", "4000000", *self.scripts("a"))
        self.assertIn("staying at 115200 baud: the board refuses: its UART reaches 3000000 baud at most", done.stderr)

    def test_a_rate_that_fails_is_given_up(self):
        cable = self.board("pty")
        cable.to_board = lambda data: data if termios.tcgetattr(cable.terminal)[4] == termios.B115200 else b""
        self.assertIn("starting over at the default rate", self.run_on(cable, *self.scripts("a")).stderr)

    def test_dropped_and_flipped_bytes_change_no_line(self):
        self.qpurig("pack", "-o", "x.suite", self.write("a.amber", with_ballast(5000)), *self.scripts("b"))
        for kind in ("pty", "tcp"):
            cable = self.board(kind)
            clean = self.run_on(cable, "x.suite").stdout
            cable.to_board, cable.to_host = Noise(400, 1), Noise(400, 2)
            self.assert_same_report(self.run_on(cable, "x.suite").stdout, clean)
            self.assertGreater(cable.to_board.faults, 30)
            self.assertGreater(cable.to_host.faults, 5)

    def test_the_boot_firmwares_chatter_is_skipped(self):
        cable = self.board(command_line="")
        chatter = [b"MESS:00:00:04.5: Loaded 'kernel8.img'\r\n\xc0\xff\x00\xc1ok 1 - chatter\r\n"]
        cable.to_host = lambda data: (chatter.pop() if chatter and cable.host is not None else b"") + data
        report = self.run_on(cable, *self.scripts("a")).stdout
        self.assertTrue(report.startswith("TAP version 13\n"))
        self.assertEqual(verdicts(report), ["ok 1 - a"])

    def test_a_terminal_sees_a_progress_bar(self):
        cable = self.board()
        reader, writer = os.openpty()
        subprocess.run([QPURIG, "chainload", "--on", cable.on, self.write("x.img", IMAGE * 4)], stderr=writer,
                       stdout=subprocess.DEVNULL, check=True)
        self.assertRegex(os.read(reader, 4096).decode(), r"\rsending \[=+ +\] 2 of 5 KiB")
        self.assertIn(f"started {len(IMAGE) * 4} bytes", self.events())

    def test_what_the_board_cannot_take_is_refused(self):
        cable = self.board()
        for contents, message in ((b"text", "x.img is no image"), (IMAGE + bytes(1 << 20), "1 MiB at most"),
                                  (IMAGE[:19] + b"\x10" + IMAGE[20:], "an image may take 30 MiB")):
            done = self.qpurig("chainload", "--on", cable.on, self.write("x.img", contents), status=2)
            self.assertIn(message, done.stderr)
        self.assertFalse([event for event in self.events() if "started" in event])

    def test_a_bad_port_is_named(self):
        with socket.socket() as deaf:
            deaf.bind(("127.0.0.1", 0))
            cable = self.board("pty")
            fcntl.flock(cable.terminal, fcntl.LOCK_EX)
            for on, message in (("absent", "cannot open absent"), (self.write("plain", ""), "plain is no serial port"),
                                ("tcp:127.0.0.1", "tcp:HOST:PORT"), ("tcp:127.0.0.1:70000", "1 to 65535"),
                                (f"tcp:127.0.0.1:{deaf.getsockname()[1]}", "refused"), (cable.on, "another program")):
                self.assertIn(message, self.qpurig("run", "--on", on, "card.suite", status=2).stderr)


class Recovery(Simulated):
    def test_the_run_goes_on_behind_the_test_that_took_the_board_down(self):
        cable = self.board("pty", command_line="")
        cable.act_on(b"# running b", cable.reboot)
        report = self.run_on(cable, "--tsv", "x.tsv", *self.scripts("a", "b", "c"), status=1).stdout
        self.assertEqual(verdicts(report), ["ok 1 - a", "not ok 2 - b", "ok 3 - c"])
        self.assertIn("the board went down during this test", report)
        self.assertIn("# done: 2 passed, 1 failed, 0 skipped", report)
        self.assertIn("Failed test:  2", self.prove(report))
        self.assertEqual([(row["test"], row["result"], row["device"]) for row in rows(Path("x.tsv").read_text())],
                         [("a", "pass", "model"), ("b", "fail", "model"), ("c", "pass", "model")])

    def test_the_rungs_are_reported_once_and_a_crash_is_quoted(self):
        cable = self.board()

        def crash():
            cable.reboot()
            os.write(cable.host, b"\r\n# CPU exception: data abort\r\n#   pc 0x1\r\nBail out! CPU exception at 0x1\r\n")
        cable.act_on(b"# running a", crash)
        report = self.run_on(cable, "--bring-up", *self.scripts("a", "b"), status=1).stdout
        self.assertEqual([re.sub(r" \d+", "", line) for line in verdicts(report)[-2:]], ["not ok - a", "ok - b"])
        self.assertEqual(len([line for line in verdicts(report) if "mailbox" in line]), 1)
        self.assertIn("#   pc 0x1\n", report)
        self.assertIn("during this test: CPU exception at 0x1", report)
        self.assertIn("Failed: 1)", self.prove(report))

    def test_a_long_stall_that_loses_nothing_changes_no_verdict(self):
        cable = self.board("pty")
        cable.act_on(b"# running b", lambda: time.sleep(12))
        report = self.run_on(cable, *self.scripts("a", "b", "c")).stdout
        self.assertEqual(verdicts(report), ["ok 1 - a", "ok 2 - b", "ok 3 - c"])
        self.assertNotIn("rebooted", report)
        self.assertEqual([event for event in self.events() if "divisor" in event][:4],
                         ["divisor 26+3/64", "divisor 3+16/64"] * 2)

    def test_a_board_that_never_speaks_is_lost(self):
        cable = self.board()
        cable.fall_silent()
        done = self.qpurig("console", "--on", cable.on, "--wait", "1", input="", status=2)
        self.assertIn("nothing came at all", done.stderr)

    def test_the_next_host_takes_over_from_one_that_was_killed(self):
        cable = self.board()
        with subprocess.Popen([QPURIG, "run", "--on", cable.on, "--device", "model", *self.scripts("a") * 20],
                              stdout=subprocess.PIPE) as first:
            next(line for line in first.stdout if line.startswith(b"ok 1"))
            first.kill()
        self.assertEqual(verdicts(self.run_on(cable, *self.scripts("b")).stdout), ["ok 1 - b"])


class Console(Simulated):
    def test_each_command(self):
        dialogue = (
            ("help", r"(?s)peek .*reboot"), ("", "^$"), ("frob", "no command 'frob'"), ("poke 1", "usage: poke"),
            ("info", r"V3D 4\.2\.14 with 8 QPUs\ndevice +silicon"), ("counters", "no dispatch"),
            ("list", "^first\nsecond\nthird one\n$"), ("options", r"ra=ssa\|graph\|trivial"),
            ("set ra=best", "ra takes ssa"), ("set device=model ra=graph ra=ssa", "device=model\nra=ssa\n$"),
            ("unset bring-up", "^$"), ("unset threads", "threads is not set"), ("set skip=first", "skip=first"),
            ('run first "third one"', r"(?s)1\.\.2.*\nok 1 - first\n.*\nok 2 - third one\n"),
            ("run", r"(?s)ok 1 - first # SKIP.*not ok 2 - second"), ("run fourth", "no test 'fourth'"),
            ("run first", "ok 1"), ("counters", r"estimated by the model:\ncycles +[1-9]"),
            ("disasm first", r"(?s)4 threads:\n +0  0x.*thrsw"), ("disasm 0x3c003186bb800000", "nop +; nop"),
            ("peek 0xf0 6", "^0x000000f0: 0x000000f0 0x000000f4 0x000000f8 0x000000fc\nerror: reading 0x100 aborted"),
            ("peek 2", "no multiple of 4"), ("peek 0x1g", "no number"), ("poke 0x100 1", "writing 0x100 aborted"),
            ("poke 0 0x100000000", "above 0xffffffff"), ("peek hub_ident0", "0x42554856"), ("peek frob", "nor a register"),
            ("poke L2TFLSTA 0x1000", "^$"), ("regs", "L2TFLSTA +0x00001000"), ("mailbox 1", "no mailbox"),
            ("trace on", "^$"), ("reset", "(?s)# .*GRAFX.*the model is reset"), ("trace off", "^$"),
            ("reset", "^the model is reset"), ("set model-defect=deadbeef", "deadbeef"),
            ("regs", "(?s)GRAFX.*error: the GPU does not come up"),
        )
        answers = self.type_at(self.board(), *(command for command, _ in dialogue))
        for (command, pattern), answer in zip(dialogue, answers):
            self.assertRegex(answer, pattern, command)

    def test_what_a_host_has_sent_runs_again(self):
        cable = self.board()
        self.assertIn("no host has sent", self.type_at(cable, "again")[0])
        self.run_on(cable, *self.scripts("a", "b"))
        _, names, one, both, card = self.type_at(cable, "set device=model bring-up=off", "list", "run b", "again",
                                                 "run first")
        self.assertTrue(names.endswith("third one\n# sent by a host:\na\nb\n"))
        self.assertEqual([verdicts(report) for report in (one, both, card)],
                         [["ok 1 - b"], ["ok 1 - a", "ok 2 - b"], ["ok 1 - first"]])

    def test_a_terminal_gets_its_modes_back(self):
        cable = self.board()
        keyboard, terminal = os.openpty()
        modes = termios.tcgetattr(terminal)
        with subprocess.Popen([QPURIG, "console", "--on", cable.on], stdin=terminal, stdout=subprocess.PIPE,
                              stderr=subprocess.DEVNULL) as console:
            self.wait_until(lambda: termios.tcgetattr(terminal) != modes and b"qpurig>" in cable.said)
            os.write(keyboard, b"lit\x1b[Ds\r")
            next(line for line in console.stdout if line.startswith(b"third one"))
            os.write(keyboard, b"\x1d")
            console.communicate()
        self.assertEqual((console.returncode, termios.tcgetattr(terminal)), (0, modes))


class Boot(Simulated):
    def boot(self, command_line, **more):
        cable = self.board(command_line=command_line, **more)
        self.wait_until(lambda: b"qpurig>" in cable.said)
        return cable.said.decode().replace("\r\n", "\n")

    def test_the_command_line_as_people_and_the_boot_firmware_write_it(self):
        said = self.boot('coherent_pool=1M console=ttyS0,115200 \ufeffdevice=model\tbring-up=off ra=grahp uart=x '
                         'only=first,"third one"  skip=first\r\n')
        self.assertEqual(verdicts(said), ["ok 1 - first # SKIP left out by the option skip", "ok 2 - third one"])
        self.assertEqual(re.findall(r"passing over (\S+):", said), ["ra=grahp", "uart=x"])
        self.assertEqual(list(dict.fromkeys(self.events()))[1:], ["watchdog armed", "watchdog stopped"])
        self.assertEqual(self.events()[-1], "watchdog stopped")

    def test_after_its_own_reset_the_watchdog_stays_off(self):
        said = self.boot("device=model", reset_status="0x20")
        self.assertIn("the watchdog made the last reset", said)
        self.assertRegex(said, "(?s)ok 1 - .*mailbox.* - first\n")
        self.assertNotIn("watchdog armed", self.events())

    def test_a_reset_of_unknown_cause_cannot_start_a_boot_loop(self):
        self.assertIn("the watchdog may have made the last reset", self.boot("device=model", reset_status="0"))
        self.assertNotIn("watchdog armed", self.events())

    def test_stray_bytes_stop_nothing(self):
        cable = self.board("pty", command_line="device=model")
        self.wait_until(lambda: b"press a key" in cable.said)
        self.wait_until(lambda: cable.board.stdin.write(b"\xfe x\xc0\r\x03\x00") and b"qpurig>" in cable.said)
        self.assertIn(b"# done: ", cable.said)

    def test_a_key_stops_at_the_console(self):
        cable = self.board("pty", command_line="")
        self.wait_until(lambda: b"press a key" in cable.said)
        os.write(cable.terminal, b" ")
        self.wait_until(lambda: b"qpurig>" in cable.said)
        self.assertNotIn(b"TAP version", cable.said)


if __name__ == "__main__":
    unittest.main()

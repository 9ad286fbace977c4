"""Boards to test against, and a cable that can be made faulty. All of them listen on this machine alone."""

import os
import random
import re
import select
import socket
import subprocess
import threading
import tty
from pathlib import Path

from command import QPURIG, Case, script

BUILD = Path(QPURIG).parent
PASSING = script()


def with_ballast(words):
    """A script whose suite is large, and holds every byte value."""
    numbers = random.Random(1)
    values = " ".join(str(numbers.getrandbits(32)) for _ in range(words))
    return PASSING + f"BUFFER ballast DATA_TYPE uint32 DATA {values} END\n"


def qemu_command(image, *more):
    if "virt" in Path(image).name:
        cpus = subprocess.check_output(["qemu-system-aarch64", "-cpu", "help"], text=True)
        cpu = "cortex-a76" if "cortex-a76" in cpus else "cortex-a72"
        machine = ["-machine", "virt,virtualization=on", "-cpu", cpu, "-m", "1G"]
    else:
        machines = subprocess.check_output(["qemu-system-aarch64", "-machine", "help"], text=True)
        machine = ["-machine", "raspi4b" if "raspi4b" in machines else "raspi3b"]
    return ["qemu-system-aarch64", *machine, "-display", "none", "-monitor", "none", "-nic", "none", "-kernel", image,
            *more]


SEMIHOSTING = ("-semihosting-config", "enable=on,target=native")


class Noise:
    """Drops or flips one byte in `period`, on average."""

    def __init__(self, period, seed):
        self.period, self.numbers, self.faults = period, random.Random(seed), 0

    def __call__(self, data):
        kept = bytearray()
        for byte in data:
            if self.numbers.randrange(self.period):
                kept.append(byte)
                continue
            self.faults += 1
            if self.numbers.randrange(2):
                kept.append(byte ^ 1 << self.numbers.randrange(8))
        return bytes(kept)


class Cable:
    """Runs a board whose UART is its standard input and output, behind a pseudo-terminal or a loopback port.

    `to_board` and `to_host` may change the bytes on their way, and may call `reboot`."""

    def __init__(self, command, kind):
        self.command, self.to_board, self.to_host = command, bytes, bytes
        self.board = self.listener = self.connection = self.host = None
        self.said = b""
        if kind == "pty":
            self.host, self.terminal = os.openpty()
            tty.setraw(self.terminal)
            os.set_blocking(self.host, False)
            self.on = os.ttyname(self.terminal)
        else:
            self.listener = socket.create_server(("127.0.0.1", 0))
            self.on = f"tcp:127.0.0.1:{self.listener.getsockname()[1]}"
        self.reboot()
        self.plugged = True
        self.thread = threading.Thread(target=self.relay)
        self.thread.start()

    def switch_off(self):
        if self.board:
            self.board.kill()
            self.board.communicate()

    def reboot(self):
        self.switch_off()
        with open("board.log", "ab") as log:
            self.board = subprocess.Popen(self.command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log,
                                          bufsize=0)

    def relay(self):
        while self.plugged:
            sources = [source for source in (self.listener, self.host, self.board.stdout) if source is not None]
            source = next(iter(select.select(sources, [], [], 0.05)[0]), None)
            try:
                if source is not None:
                    self.serve(source)
            except (BlockingIOError, ConnectionError):
                pass  # nobody listens, so the bytes are lost, as on a wire

    def serve(self, source):
        if source is self.listener:
            if self.connection:
                self.connection.close()
            self.connection = self.listener.accept()[0]
            self.connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self.host = self.connection.fileno()
        elif source is self.board.stdout:
            data = source.read(4096)
            self.said += data
            passed = self.to_host(data)
            if self.host is not None:
                os.write(self.host, passed)
            if not data:
                self.reboot()
        else:
            data = os.read(self.host, 4096)
            if not data:
                self.host = None
            passed = self.to_board(data)
            self.board.stdin.write(passed)

    def unplug(self):
        self.plugged = False
        self.thread.join()
        self.switch_off()
        for end in (self.listener, self.connection):
            if end:
                end.close()
        if not self.listener:
            os.close(self.host)
            os.close(self.terminal)

    def act_on(self, words, action):
        """Calls `action` once, when the host has acknowledged the frame in which the board said `words`."""
        def watch(data):
            if words not in self.said:
                return data
            self.to_board = bytes
            action()
            return b""
        self.to_board = watch

    def fall_silent(self):
        self.to_host = self.to_board = lambda data: b""


class BoardCase(Case):
    def cable(self, command, kind="tcp"):
        cable = Cable(command, kind)
        self.addCleanup(cable.unplug)
        return cable

    def scripts(self, *names):
        return [self.write(f"{name}.amber", PASSING) for name in names]

    def type_at(self, cable, *commands):
        """Gives the console's answer to each command."""
        output = self.qpurig("console", "--on", cable.on, input="\n".join(commands)).stdout
        answers = [answer.partition("\n")[2] for answer in output.split("qpurig> ")[1:-1]]
        self.assertEqual(len(answers), len(commands), output)
        return answers

    def assert_same_report(self, first, second):
        def steady(report):
            return [line for line in report.splitlines() if not re.search(r"_us:|still running", line)]
        self.assertEqual(steady(first), steady(second))

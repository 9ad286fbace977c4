#!/usr/bin/python3
"""Powers a labgrid target up, runs qpurig on it, and powers it down.

    run_on_target.py ENVIRONMENT.yaml qpurig run --junit results.xml my.amber

The target needs a power driver and a console driver, of any kind: the console is offered to the command as a loopback
port, which is added to its arguments as `--on`.
"""

import select
import socket
import subprocess
import sys
from typing import Protocol

from labgrid import Environment  # type: ignore[import]
from pexpect import TIMEOUT  # type: ignore[import]

POLL_SECONDS = 0.01


class Console(Protocol):
    def read(self, size: int, timeout: float) -> bytes: ...
    def write(self, data: bytes) -> int: ...


def relay(console: Console, host: socket.socket) -> None:
    """Passes bytes both ways until the host hangs up."""
    while True:
        try:
            if select.select([host], [], [], 0)[0]:
                data = host.recv(4096)
                if not data:
                    return
                console.write(data)
            host.sendall(console.read(size=1, timeout=POLL_SECONDS))
        except TIMEOUT:
            pass
        except ConnectionError:
            return


def run_through(console: Console, command: list[str]) -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        with subprocess.Popen([*command, "--on", f"tcp:127.0.0.1:{listener.getsockname()[1]}"]) as process:
            while process.poll() is None:
                if select.select([listener], [], [], POLL_SECONDS)[0]:
                    with listener.accept()[0] as host:
                        relay(console, host)
            return process.returncode


def main() -> int:
    if len(sys.argv) < 3:
        print(__doc__, file=sys.stderr)
        return 2
    target = Environment(sys.argv[1]).get_target()
    power, console = target.get_driver("PowerProtocol"), target.get_driver("ConsoleProtocol")
    power.cycle()
    try:
        return run_through(console, sys.argv[2:])
    finally:
        power.off()
        target.cleanup()


if __name__ == "__main__":
    sys.exit(main())

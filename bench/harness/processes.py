"""Servers on loopback that end with the run."""

import contextlib
import os
import re
import socket
import subprocess
import time
from pathlib import Path

from .client import HOST, Client, Failure

START_SECONDS = 300
STOP_SECONDS = 10
# Ends the server when its stdin closes, as it does even if the harness is killed.
_TETHER = 'exec 3<&0; { cat <&3; kill $$; } > /dev/null 2>&1 & exec "$@" < /dev/null 3<&-'


def tool(function, *arguments):
    """What a function of scripts/lib.sh prints."""
    command = ["bash", "-c", 'source scripts/lib.sh && "$@"', "bench", function, *map(str, arguments)]
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True, timeout=1800, check=False)
    if done.returncode:
        raise Failure(f"{function} failed\n{done.stdout[-3000:]}")
    return done.stdout.strip()


def free_port():
    with socket.create_server((HOST, 0)) as listener:
        return listener.getsockname()[1]


class Server(contextlib.AbstractContextManager):
    def __init__(self, log, command, port, health, tethered=False):
        """Returns once `health` answers: a path, or a function of the port. Its answer is kept as `greeting`.

        A server that is `tethered` watches its stdin itself.
        """
        self.port = port
        command = [*([] if tethered else ["sh", "-c", _TETHER, "bench"]), *map(str, command)]
        with log.open("w") as output:
            self._process = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=output, stderr=output, process_group=0
            )
        self.pid = self._process.pid

        def answers():
            self.greeting = health(port) if callable(health) else Client(port).call(health)
            return True

        try:
            wait_until(lambda: self._process.poll() is not None or answers())
            if self._process.poll() is not None:
                without_frames = re.sub(r"\tat .*\n", "", log.read_text())
                raise Failure(f"{log.stem} has stopped:\n{without_frames[-3000:]}")
        except BaseException:
            self.__exit__()
            raise

    def __exit__(self, *_):
        self._process.stdin.close()
        try:
            self._process.wait(STOP_SECONDS)
        except subprocess.TimeoutExpired:
            self._process.kill()

    def cpu_seconds(self):
        """0 where Linux's /proc does not tell."""
        with contextlib.suppress(OSError):
            fields = Path(f"/proc/{self.pid}/stat").read_text().rpartition(")")[2].split()
            return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")
        return 0

    def forget_peak(self):
        with contextlib.suppress(OSError):
            Path(f"/proc/{self._process.pid}/clear_refs").write_text("5")

    def peak_bytes(self):
        """The most resident memory since forget_peak, or None where Linux's /proc does not tell."""
        with contextlib.suppress(OSError, TypeError):
            return int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{self._process.pid}/status").read_text())[1]) * 1024


class CpuClock:
    """The CPU seconds of a process and its living descendants, less a JVM's compilers, which a long life would amortise. Linux only."""

    def __init__(self, pid):
        self._pid, self._compilers = pid, {}

    def __call__(self):
        return self._seconds(self._pid)

    def _seconds(self, pid):
        try:
            if pid not in self._compilers:
                threads = Path(f"/proc/{pid}/task").iterdir()
                self._compilers[pid] = [thread / "schedstat" for thread in threads if "CompilerThre" in (thread / "comm").read_text()]
            compiling = sum(int(file.read_text().split()[0]) for file in self._compilers[pid]) / 1e9
            # What clock_getcpuclockid(3) gives, which Python lacks. /proc/PID/stat counts in steps of 10 ms.
            own = time.clock_gettime(~pid << 3 | 2)
            children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
        except OSError:
            return 0
        return own - compiling + sum(self._seconds(int(child)) for child in children)


def wait_until(condition):
    deadline, cause = time.monotonic() + START_SECONDS, None
    while time.monotonic() < deadline:
        try:
            if condition():
                return
        except Failure as failure:
            cause = failure
        time.sleep(0.2)
    raise Failure(f"a server was not ready in {START_SECONDS} s: {cause}")

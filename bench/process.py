"""Runs a program and measures it."""

import os
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Measured:
    """What one run printed and used."""

    status: int
    output: str
    wall: float
    cpu: float


def measure(*command: str | Path) -> Measured:
    """The whole process is counted, from its start to its exit."""
    with tempfile.TemporaryFile("w+") as output:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=output, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        cpu = usage.ru_utime + usage.ru_stime
        return Measured(process.returncode, output.read(), wall, cpu)

"""A clock that counts the CPU time of all that this process starts, for timing on a busy machine. Linux only."""
import contextlib
import ctypes
import os
import resource
import time
from collections.abc import Callable
from pathlib import Path

from bench.speed.launch import PR_SET_CHILD_SUBREAPER


def clock() -> Callable[[], float]:
    # A sandbox that outlives its command then becomes a child of this process.
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    return seconds


def seconds() -> float:
    with contextlib.suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
    ended = resource.getrusage(resource.RUSAGE_CHILDREN)
    return ended.ru_utime + ended.ru_stime + below(os.getpid())


def below(pid: int) -> float:
    """The CPU time of a process's living descendants, and of those that they have waited for."""
    total = 0.0
    for children in Path(f"/proc/{pid}/task").glob("*/children"):
        with contextlib.suppress(OSError):  # It has just ended.
            for child in map(int, children.read_text().split()):
                waited_for = Path(f"/proc/{child}/stat").read_text().rpartition(")")[2].split()[13:15]
                # The clock's id is made as clock_getcpuclockid makes it.
                total += time.clock_gettime(~child << 3 | 2) + sum(map(int, waited_for)) / os.sysconf("SC_CLK_TCK") + below(child)
    return total

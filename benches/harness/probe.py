"""Measures a program from outside, by stopping it after each frame and reading /proc."""

import fcntl
import os
import re
import signal
import subprocess
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

MARKER = re.compile(rb"\bframe \d+$")
RASTERISER = re.compile(r"llvmpipe-\d+")
SHADER_CACHE = re.compile(r".*disk\$\d+")
ENVIRONMENT = {**os.environ, "RUST_LOG": "warn,inbetween::frames=debug"}


class Failed(Exception):
    """A program did not finish its run."""


@dataclass(frozen=True)
class Thread:
    name: str
    cpu_ms: float
    of_driver: bool


@dataclass(frozen=True)
class Sample:
    """Totals from the program's start to the end of one frame."""

    wall_ms: float
    own_cpu_ms: float
    resident_mib: float
    peak_mib: float
    threads: dict[int, Thread]


def driver_threads(names: Sequence[str]) -> set[int]:
    """Which of a process's threads, given in order of creation, belong to Mesa's software driver.

    Mesa names its rasteriser threads and its cache thread. The rest inherit their creator's name, so they are known
    by their place: the queue thread starts just before the rasterisers, and as many compute threads just after.
    """
    found = {index for index, name in enumerate(names) if SHADER_CACHE.fullmatch(name)}
    for first in (index for index, name in enumerate(names) if name == "llvmpipe-0"):
        end = first
        while end < len(names) and RASTERISER.fullmatch(names[end]):
            end += 1
        found.update(range(first, end))
        neighbours = [first - 1, *range(end, min(2 * end - first, len(names)))]
        inherited = names[end : end + 1]
        found.update(index for index in neighbours if index > 0 and names[index] in inherited)
    return found


def sample(pid: int, wall_ms: float) -> Sample:
    tasks = list(Path(f"/proc/{pid}/task").iterdir())
    names = [(task / "comm").read_text().strip() for task in tasks]
    driver = driver_threads(names)
    threads = {
        int(task.name): Thread(name, int((task / "schedstat").read_text().split()[0]) / 1e6, index in driver)
        for index, (task, name) in enumerate(zip(tasks, names))
    }
    # The process's clock also holds the time of threads that have ended. This is Linux's clock_getcpuclockid.
    all_cpu_ms = time.clock_gettime_ns(~pid << 3 | 2) / 1e6
    driver_cpu_ms = sum(thread.cpu_ms for thread in threads.values() if thread.of_driver)
    kib = dict(re.findall(r"(Vm\w+):\s+(\d+) kB", Path(f"/proc/{pid}/status").read_text()))
    return Sample(wall_ms, all_cpu_ms - driver_cpu_ms, int(kib["VmRSS"]) / 1024, int(kib["VmHWM"]) / 1024, threads)


def watch(command: Sequence[str | Path], frames: int) -> list[Sample]:
    """Runs a program that logs `frame N` after each of its frames, and samples it at each."""
    reader, writer = os.pipe()
    resumed = time.perf_counter()
    process = subprocess.Popen(command, env=ENVIRONMENT, stdin=subprocess.DEVNULL, stdout=writer, stderr=writer)
    # The kernel stops the program as it writes, so a sample falls on a frame's end however late this process wakes.
    fcntl.fcntl(reader, fcntl.F_SETOWN, process.pid)
    fcntl.fcntl(reader, fcntl.F_SETSIG, signal.SIGSTOP)
    fcntl.fcntl(reader, fcntl.F_SETFL, os.O_ASYNC | os.O_NONBLOCK)
    os.close(writer)

    samples: list[Sample] = []
    messages: list[bytes] = []
    unfinished = b""
    wall_ms = 0.0
    with process, open(reader, "rb", buffering=0) as pipe:
        try:
            while True:
                event = os.waitid(os.P_PID, process.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)
                wall_ms += (time.perf_counter() - resumed) * 1000
                *lines, unfinished = (unfinished + (pipe.read() or b"")).split(b"\n")
                messages += [line for line in lines if not MARKER.search(line)]
                if event is None or event.si_code != os.CLD_STOPPED:
                    break
                if any(MARKER.search(line) for line in lines):
                    samples.append(sample(process.pid, wall_ms))
                resumed = time.perf_counter()
                os.kill(process.pid, signal.SIGCONT)
        finally:
            process.kill()
    if process.returncode != 0 or len(samples) != frames:
        said = b"\n".join([*messages[-20:], unfinished]).decode(errors="replace")
        raise Failed(f"{command[0]} logged {len(samples)} of {frames} frames and exited {process.returncode}\n{said}")
    return samples


def run_ms(command: Sequence[str | Path]) -> float:
    """How long a program takes from start to exit."""
    start = time.perf_counter()
    done = subprocess.run(command, env=ENVIRONMENT, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    if done.returncode != 0:
        raise Failed(f"{command[0]} exited {done.returncode}\n{done.stderr}")
    return (time.perf_counter() - start) * 1000


def copy_ms(size: int) -> float:
    """The median time to copy this many bytes between mapped pages that are not in the processor's cache."""
    copies = 15
    pool = memoryview(bytearray(b"\1") * (2 * copies * size + (128 << 20)))
    times = []
    for copy in range(copies):
        source = 2 * copy * size
        start = time.perf_counter()
        pool[source + size : source + 2 * size] = pool[source : source + size]
        times.append((time.perf_counter() - start) * 1000)
    return sorted(times)[copies // 2]

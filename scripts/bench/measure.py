"""The CPU, wall time and peak memory of a command, its children included."""

import os
import resource
import subprocess
import sys
import threading
import time
from contextlib import suppress

import psutil

SAMPLE_EVERY_S = 0.2
MAXRSS_BYTES = 1 if sys.platform == "darwin" else 1024


class _Sampler(threading.Thread):
    """Sees what the kernel's totals miss: memory held by several processes at once, and children nobody waits for."""

    def __init__(self, pid):
        super().__init__(daemon=True)
        self.root = psutil.Process(pid)
        self.done = threading.Event()
        self.cpu_s = {}
        self.peak_bytes = 0

    def run(self):
        while not self.done.wait(SAMPLE_EVERY_S):
            with suppress(psutil.Error):  # a process ended between two looks
                tree = [self.root, *self.root.children(recursive=True)]
                self.peak_bytes = max(self.peak_bytes, sum(process.memory_info().rss for process in tree))
                self.cpu_s.update({process.pid: sum(process.cpu_times()[:2]) for process in tree})


def measure(command, env, log, open_files=None):
    def limit_open_files():
        resource.setrlimit(resource.RLIMIT_NOFILE, (open_files, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))

    started = time.monotonic()
    with log.open("w") as output:
        process = subprocess.Popen(
            command,
            env=env,
            cwd=log.parent,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            preexec_fn=limit_open_files if open_files else None,
        )
    sampler = _Sampler(process.pid)
    sampler.start()
    _, status, usage = os.wait4(process.pid, 0)
    wall_s = time.monotonic() - started
    process.returncode = os.waitstatus_to_exitcode(status)
    sampler.done.set()
    sampler.join()
    # A child's high-water mark starts at its parent's, so only a higher one is its own.
    is_own = usage.ru_maxrss > resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return {
        "exit_status": process.returncode,
        "cpu_s": max(usage.ru_utime + usage.ru_stime, sum(sampler.cpu_s.values())),
        "wall_s": wall_s,
        "peak_mb": max(sampler.peak_bytes, usage.ru_maxrss * MAXRSS_BYTES if is_own else 0) / 1e6,
    }

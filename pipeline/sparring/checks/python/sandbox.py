"""Runs a Python program under bubblewrap, with no network and none of the user's files or environment."""

import errno
import os
import platform
import shutil
import struct
import subprocess
import sys
import sysconfig
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from sparring.records import SparringError

_MOST_OUTPUT = 1 << 20
_SCRATCH_BYTES = 64 << 20
_LIBRARIES = ("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/etc/ld.so.cache")
_NEEDS = "python_tests runs a model's code, and does so only in a sandbox: bubblewrap 0.7 or later, on Linux."


class _Calls(NamedTuple):
    """One processor's numbers for the system calls that the filter looks at."""

    architecture: int
    clone: int
    refused: tuple[int, ...]


# Refused: unshare, shmget, semget, msgget, add_key, request_key, keyctl, and fork and vfork where they exist.
_CALLS = {
    "x86_64": _Calls(0xC000003E, 56, (272, 29, 64, 68, 248, 249, 250, 57, 58)),
    "aarch64": _Calls(0xC00000B7, 220, (97, 194, 190, 186, 217, 218, 219)),
}
_CLONE3, _CLONE_THREAD, _OTHER_ABI = 435, 0x10000, 0x40000000


class Finished(NamedTuple):
    """What a sandboxed process left behind."""

    status: int
    output: str


def run(program: str, given: bytes) -> Finished:
    """The program must read all its input first, and set its own limits on time and memory."""
    rules, writer = os.pipe()
    os.write(writer, _system_call_filter())
    os.close(writer)
    command = [*_bubblewrap(), "--seccomp", str(rules), _python(), "-S", "-P", "-B", "-X", "utf8", "-c", program]
    try:
        process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, pass_fds=[rules], env={}
        )
    finally:
        os.close(rules)
    with process:
        assert process.stdin and process.stdout
        with suppress(BrokenPipeError), process.stdin:  # it did not start, and its output says why
            process.stdin.write(given)
        output = process.stdout.read(_MOST_OUTPUT)
        if len(output) == _MOST_OUTPUT:
            process.kill()
    return Finished(process.returncode, output.decode(errors="replace"))


@cache
def require_sandbox() -> None:
    if shutil.which("bwrap") is None or platform.machine() not in _CALLS:
        raise SparringError(f"{_NEEDS} Install it, for example with: sudo apt-get install bubblewrap")
    trial = run("", b"")
    if trial.status:
        raise SparringError(
            f"{_NEEDS} It is installed but could not start ({trial.output.strip()[:300]}). "
            "It needs user namespaces, which some containers forbid; see docs/install.md."
        )


def _python() -> str:
    return str(Path(sys.executable).resolve())  # not the virtual environment's link, which stays outside


@cache
def _bubblewrap() -> list[str]:
    visible = [*_LIBRARIES, str(Path(sysconfig.get_path("stdlib")).resolve().parent), _python()]
    return [
        shutil.which("bwrap") or "bwrap",
        *("--unshare-all", "--unshare-user", "--cap-drop", "ALL", "--hostname", "sandbox"),
        *("--die-with-parent", "--new-session", "--setenv", "PYTHONHASHSEED", "0"),
        *("--size", str(_SCRATCH_BYTES), "--tmpfs", "/tmp", "--chdir", "/tmp"),
        *(word for path in visible for word in ("--ro-bind-try", path, path)),
        *("--remount-ro", "/"),
    ]


@cache
def _system_call_filter() -> bytes:
    """A seccomp program that allows threads but no second process, so that one process's limits bound the whole.

    RLIMIT_NPROC would not do, since it does not bind root.
    """
    calls = _CALLS[platform.machine()]
    load, if_equal, if_at_least, if_set, give = 0x20, 0x15, 0x35, 0x45, 0x06
    allow = (give, 0, 0, 0x7FFF0000)
    refuse, unknown = ((give, 0, 0, 0x50000 | code) for code in (errno.EPERM, errno.ENOSYS))
    # Each step is an operation, how many steps to skip if it holds and if it does not, and a value.
    steps = [(load, 0, 0, 4), (if_equal, 1, 0, calls.architecture), refuse]
    steps += [(load, 0, 0, 0), (if_at_least, 0, 1, _OTHER_ABI), refuse]
    steps += [(if_equal, 0, 1, _CLONE3), unknown]  # its flags cannot be read, and libc then falls back on clone
    for number in calls.refused:
        steps += [(if_equal, 0, 1, number), refuse]
    steps += [(if_equal, 0, 3, calls.clone), (load, 0, 0, 16), (if_set, 1, 0, _CLONE_THREAD), refuse, allow]
    return b"".join(struct.pack("HBBI", *step) for step in steps)

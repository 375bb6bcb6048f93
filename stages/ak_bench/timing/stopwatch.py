"""A script that starts commands and times them: `python -I -S stopwatch.py FOLDER`, given FOLDER/job.json.

It is a process of its own so that nothing but posix_spawn and waitpid lies between its two readings of the clock: no
thread, event loop or pipe. Its caller ends whatever it leaves running. Each line that it prints is a run,
`[command, iterations, seconds]`, or the failure that stopped it, `{"command": ..., "cause": ...}`.
"""

import gc
import json
import os
import signal
import sys
import time
from typing import Any

REPORT_SECONDS = 0.2


class Failure(Exception):
    """A run that is not a sample. Its arguments are the cause and the exit code."""


def run(command: dict[str, Any], folder: str, null: int) -> tuple[int, float]:
    errors = os.open(f"{folder}/stderr", os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600)
    streams = [(os.POSIX_SPAWN_DUP2, null, 0), (os.POSIX_SPAWN_DUP2, null, 1), (os.POSIX_SPAWN_DUP2, errors, 2)]
    restored = [signal.SIGPIPE, signal.SIGXFSZ]  # Python ignores these, and a child would inherit that.
    # The environment's size shifts a program's memory, and so its speed. Two folders must not differ by that alone.
    env = {"AK_PADDING": "." * (int.from_bytes(os.urandom(2)) % 4096)} | command["env"]
    program, argv = command["program"], command["argv"]
    signal.setitimer(signal.ITIMER_REAL, command["timeout"])
    try:
        os.chdir(command["cwd"])
        began = time.perf_counter()
        status = os.waitpid(os.posix_spawn(program, argv, env, file_actions=streams, setsigdef=restored), 0)[1]
        seconds = time.perf_counter() - began
    except TimeoutError:
        raise Failure(f"timed out after {command['timeout']:g} s (timeout_seconds)", None) from None
    except (OSError, ValueError) as error:
        raise Failure(f"cannot start {argv[0]}: {getattr(error, 'strerror', error)}", None) from None
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        os.close(errors)
    if code := os.waitstatus_to_exitcode(status):
        raise Failure(f"exit {code}" if code > 0 else f"killed by signal {-code} ({signal.strsignal(-code)})", code)
    return own_report(f"{folder}/result") if command["times_itself"] else (1, seconds)


def own_report(path: str) -> tuple[int, float]:
    try:
        with open(path) as file:
            iterations, seconds = file.read().split()
    except FileNotFoundError:
        raise Failure("its process ended before the function returned", 0) from None
    os.unlink(path)
    return int(iterations), float(seconds)


def expire(*_: object) -> None:
    raise TimeoutError


def main(folder: str) -> None:
    """Run the commands in `order`, and again until `at_least` seconds have passed."""
    with open(f"{folder}/job.json", "rb") as file:
        job = json.load(file)
    gc.disable()
    signal.signal(signal.SIGALRM, expire)
    null = os.open(os.devnull, os.O_RDWR)
    began = reported = time.monotonic()
    while True:
        for number in job["order"]:
            try:
                print(json.dumps([number, *run(job["commands"][number], folder, null)]))
            except Failure as failure:
                print(json.dumps({"command": number, "cause": failure.args[0], "exit_code": failure.args[1]}))
                return
            if time.monotonic() - reported > REPORT_SECONDS:
                sys.stdout.flush()
                reported = time.monotonic()
        if time.monotonic() - began >= job["at_least"]:
            return


if __name__ == "__main__":
    main(sys.argv[1])

#!/usr/bin/env python3
"""Run a program that is built with sanitizers on damaged copies of models.

A copy is cut short or has a few bytes changed. A fault is a signal, a sanitizer's report, an
unexplained refusal, more than 1 GB of memory or more than 10 seconds of processor time.
"""

from __future__ import annotations

import argparse
import itertools
import os
import random
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from resource import RLIMIT_CPU, RUSAGE_CHILDREN, getrusage, setrlimit
from typing import Any

import onnx

MAX_MEGABYTES = 1000
MAX_SECONDS = 10
BLOCKED_SECONDS = 300  # A program that waits takes no processor time.
PAYLOAD_BYTES = 64
SANITIZERS = {
    "ASAN_OPTIONS": f"exitcode=99:max_allocation_size_mb={MAX_MEGABYTES}"
    f":hard_rss_limit_mb={MAX_MEGABYTES}:quarantine_size_mb=32:malloc_context_size=0",
    "UBSAN_OPTIONS": "exitcode=99:print_stacktrace=1",
}
# The program turns these faults into messages, the last from SIGBUS.
SYMPTOMS = ["out of memory", "internal error", "cut short while it was in use"]
COMMANDS = [
    *["optimize {copy} out.onnx"] * 3,
    "check {copy}",
    "info {copy} --report out.html",
    "shapes {copy} out.onnx",
    "convert {copy} out.onnx",
    "convert {copy} out.onnx --dtype float16",
    "quantize {copy} out.onnx --input-range 0:1",
    "edit {copy} out.onnx --batch b",
    "diff {original} {copy}",
]


def payloads(message: Any) -> Iterator[bytes]:
    """Long strings and weights, in the order of the file."""
    for field, value in message.ListFields():
        for item in value if field.is_repeated else [value]:
            if field.message_type:
                yield from payloads(item)
            elif isinstance(item, str | bytes) and len(item) > PAYLOAD_BYTES:
                yield item.encode() if isinstance(item, str) else item


@dataclass(frozen=True)
class Original:
    data: bytes
    structure: list[int]  # The positions outside the payloads. Few changes to those would matter.


@cache
def read_original(path: Path) -> Original:
    data = path.read_bytes()
    structure: list[int] = []
    end = 0
    for payload in payloads(onnx.load_from_string(data)):
        if (start := data.find(payload, end)) >= 0:
            structure += range(end, start)
            end = start + len(payload)
    return Original(data, [*structure, *range(end, len(data))])


def damage(original: Original, chance: random.Random) -> bytes:
    def position() -> int:
        anywhere = chance.random() < 0.1
        return chance.choice(range(len(original.data)) if anywhere else original.structure)

    if chance.random() < 0.2:
        return original.data[: position()]
    data = bytearray(original.data)
    for _ in range(chance.choice([1, 1, 2, 4, 16])):
        data[position()] ^= chance.choice([1 << chance.randrange(8), chance.randrange(1, 256)])
    return bytes(data)


@dataclass(frozen=True)
class Outcome:
    status: str
    seconds: float
    fault: str | None


def child_seconds() -> float:
    usage = getrusage(RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run(command: list[str], folder: Path) -> Outcome:
    before = child_seconds()
    try:
        done = subprocess.run(
            command,
            cwd=folder,
            env=os.environ | SANITIZERS,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=BLOCKED_SECONDS,
            preexec_fn=partial(setrlimit, RLIMIT_CPU, (MAX_SECONDS, MAX_SECONDS + 1)),
            check=False,
        )
    except subprocess.TimeoutExpired:
        return Outcome("hang", child_seconds() - before, "it never ended")
    status, message = done.returncode, done.stderr.decode(errors="replace")
    is_explained = "onnxkit: error: " in message and not any(words in message for words in SYMPTOMS)
    is_sound = status in (0, 1) or (status == 2 and is_explained)
    fault = None if is_sound else f"status {status}\n{message[-4000:]}"
    return Outcome(f"status {status}", child_seconds() - before, fault)


def try_content(
    arguments: argparse.Namespace, original: Path, content: bytes, command: str, label: str
) -> Outcome:
    names = {"original": original.resolve(), "copy": original.name}
    words = [word.format(**names) for word in command.split()]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "copy")
        folder.mkdir()
        (folder / original.name).write_bytes(content)
        for data_file in original.parent.glob(f"{original.name}?data"):
            shutil.copy(data_file, folder)
        outcome = run([str(arguments.program.resolve()), *words], folder)
        if outcome.fault:
            kept = shutil.copytree(folder, arguments.faults / label, dirs_exist_ok=True)
            print(f"in {kept}, `{' '.join(words)}`: {outcome.fault}", file=sys.stderr)
    return outcome


def try_copy(arguments: argparse.Namespace, number: int) -> Outcome:
    """A number always gives the same copy of the same models, and the same command."""
    chance = random.Random(number)
    original, command = chance.choice(arguments.models), chance.choice(COMMANDS)
    content = damage(read_original(original), chance)
    return try_content(arguments, original, content, command, str(number))


def require_usable_originals(arguments: argparse.Namespace) -> None:
    """A command that refuses the whole model would pass on every copy, and test nothing."""
    for original, command in itertools.product(arguments.models, dict.fromkeys(COMMANDS)):
        outcome = try_content(arguments, original, original.read_bytes(), command, "undamaged")
        if outcome.status not in ("status 0", "status 1"):
            sys.exit(f"`{command}` gives {outcome.status} on the undamaged {original}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("models", type=Path, nargs="+")
    parser.add_argument("--copies", type=int, default=10_000)
    parser.add_argument("--first", type=int, default=0, help="the number of the first copy")
    parser.add_argument("--faults", type=Path, required=True, help="gets the copies that fail")
    arguments = parser.parse_args()

    require_usable_originals(arguments)
    numbers = range(arguments.first, arguments.first + arguments.copies)
    with ProcessPoolExecutor() as pool:
        outcomes = list(pool.map(try_copy, itertools.repeat(arguments), numbers))
    statuses = sorted(Counter(outcome.status for outcome in outcomes).items())
    faults = sum(outcome.fault is not None for outcome in outcomes)
    print(
        f"{len(outcomes)} copies, {faults} faults; "
        + ", ".join(f"{count} with {status}" for status, count in statuses)
        + f"; the slowest took {max(outcome.seconds for outcome in outcomes):.1f} s"
    )
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())

"""Runs the built program."""

import os
import subprocess
from contextlib import suppress
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).resolve().parents[2]
EXAMPLE = REPOSITORY / "examples/encoder.onnx"
TIMEOUT_SECONDS = 300


class Program:
    """Runs `onnxkit` and asserts its exit status. Other keywords go to subprocess.run()."""

    def __init__(self, path):
        self.path = path

    def __call__(self, *args, status=0, **options):
        defaults = {
            "stdin": subprocess.DEVNULL,
            "stdout": subprocess.PIPE,
            "stderr": subprocess.PIPE,
            "timeout": TIMEOUT_SECONDS,
        }
        # Strict decoding makes every test check that the output is UTF-8.
        done = subprocess.run(
            [self.path, *map(str, args)], encoding="utf-8", check=False, **defaults | options
        )
        allowed = status if isinstance(status, tuple) else (status,)
        assert done.returncode in allowed, f"{done.args} gave {done.returncode}:\n{done.stderr}"
        return done


def has_open(process, path):
    for descriptor in Path(f"/proc/{process.pid}/fd").iterdir():
        with suppress(OSError):
            if descriptor.readlink().is_relative_to(path):
                return True
    return False


@pytest.fixture(scope="session")
def onnxkit():
    path = Path(os.environ.get("ONNXKIT_PROGRAM", REPOSITORY / "build/release/onnxkit")).resolve()
    if not path.is_file():
        pytest.fail(f"{path} does not exist: run `make build`, or set ONNXKIT_PROGRAM")
    return Program(path)

"""These tests share the fixture that runs the program with those in tests/python."""

import os
from pathlib import Path

import pytest

from corpus import Original
from program import REPOSITORY, onnxkit

__all__ = ["onnxkit"]


@pytest.fixture(scope="session")
def original_of():
    folder = Path(os.environ.get("ONNXKIT_MODELS", REPOSITORY / "build/models"))
    return lambda name, variant=None: Original(folder / name, variant)

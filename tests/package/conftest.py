"""Fixtures for the tests of the Python package."""

import gc

import pytest

from onnxkit import _native


@pytest.fixture
def live_objects():
    """A function that counts the native objects made since the test began."""
    gc.collect()
    before = _native.live_object_count()
    return lambda: _native.live_object_count() - before

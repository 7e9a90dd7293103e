"""Fixtures for the tests that drive the built program."""

import warnings

import pytest

from fault_testing import shimmed
from fixed_testing import quantized
from program import onnxkit
from rule_testing import optimizer

__all__ = ["onnxkit", "optimizer", "quantized", "shimmed"]


@pytest.fixture(scope="session")
def operator_cases():
    """The operator test cases of the installed onnx package. Copy a model before changing it."""
    from onnx.backend.test.case.node import collect_testcases  # noqa: PLC0415 (slow to import)

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # The cases overflow and divide by zero on purpose.
        return collect_testcases()

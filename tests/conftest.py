"""What all the Python tests share."""

import os
import sys
import warnings

import pytest

# The program under test uses the ONNX Runtime of the environment that runs the tests.
os.environ["VIRTUAL_ENV"] = sys.prefix
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")


@pytest.fixture(scope="session")
def operator_cases():
    """The operator test cases of the installed onnx package. Copy a model before changing it."""
    from onnx.backend.test.case.node import collect_testcases  # noqa: PLC0415 (slow to import)

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # The cases overflow and divide by zero on purpose.
        return collect_testcases()


@pytest.fixture(scope="session")
def operator_models(operator_cases):
    """The model of each case, by name."""
    return {case.name: case.model for case in operator_cases}

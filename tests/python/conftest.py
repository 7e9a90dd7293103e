"""Fixtures for the tests that drive the built program."""

from fault_testing import shimmed
from fixed_testing import quantized
from program import onnxkit
from rule_testing import optimizer

__all__ = ["onnxkit", "optimizer", "quantized", "shimmed"]

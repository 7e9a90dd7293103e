"""These tests share the fixture that runs the program with those in tests/python."""

from program import onnxkit

__all__ = ["onnxkit"]

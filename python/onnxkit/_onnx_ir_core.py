"""What install_as_onnx_ir() gives for `onnx_ir._core`, where that package has all its classes."""

from onnxkit import *  # noqa: F403
from onnxkit._tensors import TensorBase  # noqa: F401
from onnxkit._value import Usage  # noqa: F401

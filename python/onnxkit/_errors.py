"""The exceptions that have no built-in counterpart. Native code raises them by name."""


class SerdeError(RuntimeError):
    """The input is not well-formed ONNX, or the format has no way to express the model."""


class LimitError(SerdeError):
    """The input passes one of onnxkit's limits, such as that on the nesting of subgraphs."""


class DataFileError(OSError, ValueError):
    """A file is too short, has changed while in use, or may not be read or replaced."""


class ShapeError(Exception):
    """A node cannot run with the inputs or the attributes that it has."""


class InvariantError(Exception):
    """Something that a pass relies on or promises does not hold."""


class PreconditionError(InvariantError):
    """The model is not fit for the pass."""


class PostconditionError(InvariantError):
    """The pass did not leave the model as it promises to."""


class PassError(RuntimeError):
    """A pass failed."""


class OnnxRuntimeError(RuntimeError):
    """ONNX Runtime refused a model, an option or a call."""


class UnavailableError(OnnxRuntimeError):
    """ONNX Runtime, or a provider that was asked for, is not there."""


class QuantizeError(RuntimeError):
    """The model cannot be quantized as asked. The message lists every cause that was found."""


class UnsupportedError(Exception):
    """A handler cannot lower its node. The message completes "because"."""


class LayerOverflowError(OverflowError):
    """The true value of some arithmetic in `layer` does not fit in the model's `max_bits`."""

    def __init__(self, message: str, layer: str = "") -> None:
        super().__init__(message)
        self.layer = layer

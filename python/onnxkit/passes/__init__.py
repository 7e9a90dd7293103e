"""The classes that passes are made of. The built-in passes are in `onnxkit.passes.common`."""

from onnxkit._errors import InvariantError, PassError, PostconditionError, PreconditionError
from onnxkit.passes._pass_infra import (
    FunctionalPass,
    InPlacePass,
    PassBase,
    PassManager,
    PassResult,
    Sequential,
    functionalize,
)

__all__ = [
    "FunctionalPass",
    "InPlacePass",
    "InvariantError",
    "PassBase",
    "PassError",
    "PassManager",
    "PassResult",
    "PostconditionError",
    "PreconditionError",
    "Sequential",
    "functionalize",
]

"""Running a session again and again."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable, Mapping

from onnxkit import _native
from onnxkit.runtime._session import Session, names_to_native


@dataclasses.dataclass(frozen=True)
class BindingStatistics:
    """What a Binding has done so far.

    Attributes:
        runs: How often it ran.
        cached_shapes: For how many sets of input shapes it has buffers now.
        misses: Runs that found none for their shapes.
        allocations: Buffers that it allocated.
        runtime_allocations: Outputs that it left to ONNX Runtime to allocate.
        graph_runs: Runs that captured or replayed a CUDA graph.
    """

    runs: int
    cached_shapes: int
    misses: int
    allocations: int
    runtime_allocations: int
    graph_runs: int


class Binding(_native.Binding):
    """Runs a session without copying its inputs, into memory that no result holds any more.

    An input stays bound, and alive, until it is bound again. Each run reads what it holds then.
    One thread at a time may use a binding, and a session may have any number of them.
    """

    def __init__(
        self,
        session: Session,
        *,
        carry: Mapping[str, str] | None = None,
        share: Mapping[str, str] | None = None,
        outputs: Iterable[str] | None = None,
        max_shapes: int = 8,
        outputs_on_cpu: bool = False,
    ) -> None:
        """Raises ValueError for an unknown name, and for state that cannot be linked.

        Args:
            session: What to run.
            carry: For an input, the output that becomes its next value. Its shape may change.
            share: For an input, the output that is written over it, if the operator allows that.
            outputs: Those to return, in this order. By default all.
            max_shapes: For how many sets of input shapes buffers and CUDA graphs are kept.
            outputs_on_cpu: Whether a session on a device gives NumPy arrays too.
        """
        if not isinstance(session, Session):
            raise TypeError(f"expected an onnxkit.runtime.Session, not {type(session).__name__}")
        state = [(*link, False) for link in dict(carry or {}).items()]
        state += [(*link, True) for link in dict(share or {}).items()]
        names = names_to_native(outputs)
        super().__init__(session._native, state, names, max_shapes, bool(outputs_on_cpu))
        self.session = session

    @property
    def statistics(self) -> BindingStatistics:
        """The counts up to now."""
        return BindingStatistics(*self._statistics())

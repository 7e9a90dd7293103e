"""Models that are ready to run."""

from __future__ import annotations

import dataclasses
import os
from collections.abc import Iterable, Mapping
from typing import Any, Literal, get_args

from onnxkit import _native
from onnxkit._enums import DataType
from onnxkit._model import Model
from onnxkit._paths import PathLike, as_paths
from onnxkit.runtime._library import library

Feeds = Mapping[str, Any]
Options = Mapping[str, object]
Providers = str | Iterable[str | tuple[str, Options]]
Optimization = Literal["none", "basic", "extended", "all"]


@dataclasses.dataclass(frozen=True)
class Port:
    """An input or an output. `name`, `type` and `shape` are those of onnxruntime's NodeArg.

    `shape` is None if the rank is not declared. In a sequence, it and `dtype` are the tensors'.
    """

    name: str
    type: str
    shape: list[int | str | None] | None
    dtype: DataType
    has_default: bool


@dataclasses.dataclass(frozen=True)
class Settings:
    """What native code reads. `optimization` is a position in Optimization."""

    providers: list[tuple[str, dict[str, str]]]
    threads: int = 0
    inter_op_threads: int = 0
    optimization: int = 0
    config: Mapping[str, str] = dataclasses.field(default_factory=dict)
    operator_libraries: Iterable[PathLike] = ()
    cuda_stream: int = 0
    cuda_graphs: bool = False
    trusted_dirs: Iterable[PathLike] = ()
    allow_hard_links: bool = False


def _as_text(options: Options) -> dict[str, str]:
    return {key: str(int(v) if isinstance(v, bool) else v) for key, v in options.items()}


def providers_to_native(
    providers: Providers | None, options: Iterable[Options] | None = None
) -> list[tuple[str, dict[str, str]]]:
    """Each provider's name, with its options as text."""
    listed = [providers] if isinstance(providers, str) else list(providers or ())
    pairs = [(each, {}) if isinstance(each, str) else each for each in listed]
    if options is not None:
        options = list(options)
        if len(options) != len(pairs) or any(own for _, own in pairs):
            raise ValueError("`provider_options` needs one dict for each name in `providers`")
        pairs = [(name, each) for (name, _), each in zip(pairs, options, strict=True)]
    return [(name, _as_text(each)) for name, each in pairs]


def names_to_native(names: Iterable[str] | None) -> Iterable[str]:
    """Names of outputs, where none stands for all."""
    if isinstance(names, str):
        raise TypeError("outputs are given as a list of names, not as a single string")
    return () if names is None else names


def _ports(entries: Iterable[_native._Port]) -> tuple[Port, ...]:
    return tuple(
        Port(
            name,
            _native.ort_type_name(declared),
            None if dims is None else list(dims),
            declared._dtype,
            has_default,
        )
        for name, declared, dims, has_default in entries
    )


class Session:
    """A model in ONNX Runtime, used like onnxruntime.InferenceSession. Threads may share one.

    Attributes:
        inputs: All of them, those that have a default too.
        outputs: In the order in which run() gives them.
        providers: Their full names, with the CPU's last.
        device: Where the first provider keeps its tensors: "cpu", or such as "cuda:0".
    """

    def __init__(
        self,
        model: Model | PathLike,
        *,
        providers: Providers | None = None,
        provider_options: Iterable[Options] | None = None,
        threads: int = 0,
        inter_op_threads: int = 0,
        optimization: Optimization = "all",
        config: Options | None = None,
        operator_libraries: PathLike | Iterable[PathLike] = (),
        cuda_stream: int = 0,
        cuda_graphs: bool = False,
        trusted_dirs: PathLike | Iterable[PathLike] = (),
        allow_hard_links: bool = False,
    ) -> None:
        """Prepare a model of any size. Later edits of it do not affect the session.

        Args:
            model: A model or its file.
            providers: In order of preference, each a name ("CUDAExecutionProvider" or "cuda") or a
                name with its options. One that cannot be started raises UnavailableError.
            provider_options: The options of each provider, if `providers` has only names.
            threads: How many work on one node. With 0, ONNX Runtime chooses.
            inter_op_threads: How many work on different nodes.
            optimization: How much ONNX Runtime optimizes the graph itself.
            config: Its configuration entries, such as "session.intra_op.allow_spinning".
            operator_libraries: Libraries of custom operators.
            cuda_stream: The address of a stream to run on, which must outlive the session.
            cuda_graphs: Whether a Binding may capture CUDA graphs.
            trusted_dirs: For a file, as in load().
            allow_hard_links: For a file, as in load().
        """
        if not isinstance(model, Model | str | os.PathLike):
            raise TypeError(f"expected a Model or a path, not {type(model).__name__}")
        levels = get_args(Optimization)
        if optimization not in levels:
            raise ValueError(f"`optimization` is one of {levels}, not {optimization!r}")
        settings = Settings(
            providers_to_native(providers, provider_options),
            threads,
            inter_op_threads,
            levels.index(optimization),
            _as_text(config or {}),
            as_paths(operator_libraries),
            cuda_stream,
            cuda_graphs,
            as_paths(trusted_dirs),
            allow_hard_links,
        )
        library()
        self._native = _native.open_session(model, settings)
        self.inputs = _ports(self._native.inputs())
        self.outputs = _ports(self._native.outputs())
        self.providers = self._native.providers()
        self.device = self._native.device()

    def run(self, output_names: Iterable[str] | None, input_feed: Feeds) -> list[Any]:
        """The outputs that are named, or all, on the CPU and in memory of their own.

        Inputs are taken and checked as by a Binding, which is quicker for repeated calls.
        """
        return self._native.run(names_to_native(output_names), input_feed)

    def get_inputs(self) -> list[Port]:
        """As in onnxruntime: the inputs that have no default."""
        return [port for port in self.inputs if not port.has_default]

    def get_outputs(self) -> list[Port]:
        """As in onnxruntime."""
        return list(self.outputs)

    def get_providers(self) -> list[str]:
        """As in onnxruntime."""
        return list(self.providers)

"""The real models, and how a rewritten one is judged. tests/models judges by this too."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime as ort
from numpy.typing import NDArray

Array = NDArray[Any]
Feed = dict[str, Array]


def from_both_exporters(*names: str) -> list[str]:
    return [f"{name}_{exporter}" for name in names for exporter in ("dynamo", "ts")]


# What tools/make_models.py, make_more_models.py and fetch_models.py write.
MAIN = [
    *from_both_exporters("bert", "gpt2", "llama", "mobilenet_v3", "resnet18", "swin", "vit"),
    "control_flow_ts",
    "lstm_gru_ts",
]
MORE = [*from_both_exporters("detr", "llama_cache", "t5", "wav2vec2", "whisper"), "faster_rcnn_ts"]
PUBLISHED = ["minilm", "piper", "kokoro"]
NAMES = MAIN + MORE + PUBLISHED

RANDOM_OPS = {"Bernoulli", "Multinomial"} | {
    f"Random{kind}{like}" for kind in ("Normal", "Uniform") for like in ("", "Like")
}
# The largest difference that counts as rounding, as a share of an output's largest magnitude.
TOLERANCE = 1e-4
# For a signal that bypass_stft() exposes. Kokoro's holds sines of angles of thousands of radians,
# and moves by 1e-3 when an input changes in its last bit.
SIGNAL_TOLERANCE = 1e-2


@dataclass(frozen=True)
class Result:
    array: Array
    tolerance: float = TOLERANCE


def nodes_in(nodes: Iterable[onnx.NodeProto]) -> Iterator[onnx.NodeProto]:
    for node in nodes:
        yield node
        for attribute in node.attribute:
            for graph in (attribute.g, *attribute.graphs):
                yield from nodes_in(graph.node)


def all_nodes(model: onnx.ModelProto) -> Iterator[onnx.NodeProto]:
    """Constant nodes and those of subgraphs too, and each function's body once."""
    yield from nodes_in(model.graph.node)
    for function in model.functions:
        yield from nodes_in(function.node)


def count_nodes(path: Path) -> int:
    return sum(1 for _ in all_nodes(onnx.load(path, load_external_data=False)))


def load_seeded(path: Path) -> onnx.ModelProto:
    """Makes the random operators draw the same numbers in a model and in its rewritten form.

    ONNX Runtime gives each node with a seed a generator of its own, so what a node draws depends
    on neither its name nor its place.
    """
    model = onnx.load(path)
    for node in all_nodes(model):
        if node.op_type in RANDOM_OPS and all(each.name != "seed" for each in node.attribute):
            node.attribute.append(onnx.helper.make_attribute("seed", 1.0))
    return model


def bypass_stft(graph: onnx.GraphProto) -> None:
    """Gives each STFT seeded noise, and makes the signal that it had an output of the graph.

    Kokoro goes on with the phase of all but empty bins, so a change in the last bit of an input
    changes its waveform by a third. What comes before and after can each be compared closely.
    """
    for index, node in reversed(list(enumerate(graph.node))):
        if node.op_type == "STFT":
            signal, noise = node.input[0], f"{node.output[0]}/noise"
            node.input[0] = noise
            graph.output.add(name=signal)
            source = onnx.helper.make_node(
                "RandomNormalLike", [signal], [noise], seed=1.0, scale=0.1
            )
            graph.node.insert(index, source)


def open_session(model: onnx.ModelProto, optimize: bool = False) -> ort.InferenceSession:
    options = ort.SessionOptions()
    if not optimize:
        options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    return ort.InferenceSession(model.SerializeToString(), options, ["CPUExecutionProvider"])


def evaluate(path: Path, feeds: Sequence[Feed]) -> list[Result]:
    """Every output for the first feed, then for the next."""
    model = load_seeded(path)
    declared = len(model.graph.output)
    bypass_stft(model.graph)
    session = open_session(model)
    return [
        Result(array, TOLERANCE if index < declared else SIGNAL_TOLERANCE)
        for feed in feeds
        for index, array in enumerate(session.run(None, feed))
    ]


def difference(wanted: Result, got: Array) -> str | None:
    """How `got` differs by more than rounding, if it does."""
    want = wanted.array
    if (got.dtype, got.shape) != (want.dtype, want.shape):
        return f"{got.dtype}{list(got.shape)} in place of {want.dtype}{list(want.shape)}"
    if want.dtype.kind != "f":
        wrong = np.count_nonzero(got != want)
        return f"{wrong} of {want.size} elements" if wrong else None
    scale = np.abs(want).max(initial=0, where=np.isfinite(want))
    far = ~np.isclose(got, want, rtol=0, atol=wanted.tolerance * scale, equal_nan=True)
    if not far.any():
        return None
    return f"off by {np.abs(got[far] - want[far]).max():.2g} in values of up to {scale:.2g}"


def one_line(error: object) -> str:
    return " ".join(str(error).split())[:200]


def checker_error(path: Path, full_check: bool) -> str | None:
    try:
        onnx.checker.check_model(path, full_check=full_check)
    except (onnx.checker.ValidationError, onnx.shape_inference.InferenceError) as error:
        return one_line(error)
    return None


class Original:
    """A model of the corpus: a folder with model.onnx and two sets of inputs."""

    def __init__(self, folder: Path, variant: Path | None = None) -> None:
        """`variant` is another file that takes the same inputs."""
        self.folder = folder
        self.name = folder.name
        self.path = variant or folder / "model.onnx"

    @cached_property
    def feeds(self) -> list[Feed]:
        return [dict(np.load(self.folder / f"inputs_{index}.npz")) for index in (0, 1)]

    @cached_property
    def results(self) -> list[Result]:
        return evaluate(self.path, self.feeds)

    @cached_property
    def passes_full_check(self) -> bool:
        """Kokoro does not: its STFT reads a signal of rank 2, which only ONNX Runtime accepts."""
        return checker_error(self.path, full_check=True) is None

    def fault_of(self, rewritten: Path) -> str | None:
        """Why `rewritten` cannot stand in for this model, as "kind: detail"; None if it can."""
        if error := checker_error(rewritten, self.passes_full_check):
            return f"invalid: {error}"
        wanted = self.results
        try:
            results = [each.array for each in evaluate(rewritten, self.feeds)]
        except Exception as failure:  # ONNX Runtime's errors share no narrower base.
            return f"does not run: {one_line(failure)}"
        if len(results) != len(wanted):
            return "other results: the number of outputs differs"
        differences = filter(None, map(difference, wanted, results))
        return next((f"other results: {text}" for text in differences), None)

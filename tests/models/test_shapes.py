"""Inferred shapes of real models, against onnxruntime. Run with `make test-models`."""

import json

import numpy as np
import onnx
import onnx_ir as ir
import pytest

from corpus import MAIN, MORE
from diff_models import graphs_of
from rule_testing import session_of

DETECTOR = "faster_rcnn_ts"
NAMES = [name for name in [*MAIN, *MORE, "minilm"] if name != DETECTOR]
MIN_RESOLVED_SHARE = 0.995


def without_shapes(source):
    model = onnx.load(source)
    for graph in graphs_of(model.graph):
        del graph.value_info[:]
    return model


def run_everything(model, feeds):
    """Yields, for each feed, every activation of the main graph by name."""
    probe = onnx.ModelProto()
    probe.CopyFrom(model)
    names = [name for node in probe.graph.node for name in node.output if name]
    del probe.graph.output[:]
    probe.graph.output.extend(onnx.ValueInfoProto(name=name) for name in names)
    session = session_of(probe)
    for feed in feeds:
        yield dict(zip(names, session.run(names, feed), strict=True))


class Sizes:
    """The size of each name in one run."""

    def __init__(self, report, arrays):
        self.known = {}
        # A name that the data sets has the size of the first axis that bears it.
        inputs = {dim for value in report["inputs"] for dim in value["shape"]}
        free = inputs | set(report["fresh_names"])
        for value in report["inputs"] + report["values"]:
            array = arrays.get(value["name"])
            if isinstance(array, np.ndarray):
                for dim, size in zip(value["shape"] or [], array.shape, strict=False):
                    if isinstance(dim, str) and dim in free:
                        self.known.setdefault(dim, size)
        self.names = dict(self.known)

    def agree(self, dims, sizes):
        return len(dims) == len(sizes) and all(map(self.agrees, dims, sizes))

    def agrees(self, dim, size):
        if isinstance(dim, str):
            if dim not in self.known:
                # What is left over names a size that only a subgraph sees.
                result = ir.SymbolicDim(dim).evaluate(self.names)
                self.known[dim] = result if isinstance(result, int) else None
            dim = self.known[dim]
        return dim is None or dim == size


def disagreements(report, arrays):
    sizes = Sizes(report, arrays)
    for value in report["values"]:
        result = arrays.get(value["name"], [])  # Those in subgraphs cannot be observed.
        for array in result if isinstance(result, list) else [result]:
            number = onnx.helper.np_dtype_to_tensor_dtype(array.dtype)
            if value["dtype"] not in (None, onnx.TensorProto.DataType.Name(number).lower()):
                yield f"{value['name']}: {value['type']} is {array.dtype}"
            if value["shape"] is not None and not sizes.agree(value["shape"], array.shape):
                yield f"{value['name']}: {value['type']} is {array.shape} at {sizes.names}"
            elements = value["elements"]
            if elements is not None and not sizes.agree(elements, array.ravel().tolist()):
                yield f"{value['name']}: {elements} is {array.tolist()} at {sizes.names}"


@pytest.fixture
def check(onnxkit, original_of, tmp_path):
    def check(name, min_share=MIN_RESOLVED_SHARE):
        original = original_of(name)
        model, feeds = without_shapes(original.path), original.feeds
        bare, stored, again = (tmp_path / f"{name}.onnx" for name in ("bare", "stored", "again"))
        onnx.save(model, bare)
        report = json.loads(onnxkit("shapes", bare, stored, "--json").stdout)
        print(f"{report['resolved']} of {report['activations']} resolved")
        assert report["conflicts"] == []
        for feed, arrays in zip(feeds, run_everything(model, feeds), strict=True):
            assert list(disagreements(report, feed | arrays)) == []

        onnx.checker.check_model(stored, full_check=True)
        before, after = session_of(model), session_of(onnx.load(stored))
        for feed in feeds:
            for want, got in zip(before.run(None, feed), after.run(None, feed), strict=True):
                np.testing.assert_array_equal(got, want, strict=True)
        onnxkit("shapes", stored, again)
        assert again.read_bytes() == stored.read_bytes()
        assert report["resolved"] >= min_share * report["activations"], report["gaps"]

    return check


@pytest.mark.parametrize("name", NAMES)
def test_model(check, name):
    check(name)


def test_a_detector_whose_sizes_depend_on_the_data(check):
    check(DETECTOR, min_share=0)

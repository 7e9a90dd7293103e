"""Real models, cut in two and merged again. Run with `make test-models`."""

import onnx
import pytest

from corpus import from_both_exporters


@pytest.mark.parametrize("name", from_both_exporters("bert", "resnet18"))
def test_halves_merge_to_the_whole(onnxkit, original_of, tmp_path, name):
    original = original_of(name)
    graph = onnx.load(original.path, load_external_data=False).graph
    middle = len(graph.node) // 2
    read_later = {value for node in graph.node[middle:] for value in node.input if value}
    cut = [value for node in graph.node[:middle] for value in node.output if value in read_later]
    inputs = cut + [value.name for value in graph.input if value.name in read_later]
    first, second, merged = (tmp_path / f"{each}.onnx" for each in ("first", "second", "merged"))

    onnxkit("extract", original.path, first, "--outputs", ",".join(cut))
    onnxkit("extract", original.path, second, "--inputs", ",".join(inputs))
    onnxkit("merge", first, second, merged)
    for path in (first, second, merged):
        onnx.checker.check_model(path, full_check=True)
        onnxkit("check", path)
    assert original.fault_of(merged) is None
    result = onnx.load(merged, load_external_data=False).graph
    assert sorted(result.input, key=str) == sorted(graph.input, key=str)
    assert result.output == graph.output

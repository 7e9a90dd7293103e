"""A journal records the edits that Python code makes."""

import gc

import onnx_ir
import onnx_ir.journaling
import pytest

import onnxkit
from onnxkit.journaling import Journal, get_current_journal


def test_each_edit_is_recorded_as_in_onnx_ir():
    def first_entries(ir):
        x, y, w = ir.val("x"), ir.val("y"), ir.val("w", const_value=ir.tensor([1]))
        node, other, attr = ir.node("Relu", [x]), ir.node("Neg", [x]), ir.AttrInt64("a", 1)
        graph = ir.Graph([x], [], nodes=[node], name="g")
        for edit in (
            lambda: ir.val("z"),
            lambda: ir.Tensor(w.const_value.numpy()),
            lambda: setattr(node, "op_type", "Abs"),
            lambda: setattr(node, "version", 18),
            lambda: setattr(x, "name", "renamed"),
            lambda: node.append(other),
            lambda: node.resize_inputs(2),
            lambda: node.attributes.add(attr),
            lambda: x.replace_all_uses_with(y),
            lambda: graph.register_initializer(w),
            lambda: graph.initializers.__delitem__("w"),
            lambda: graph.outputs.append(node.outputs[0]),
            lambda: graph.inputs.pop(0),
            lambda: graph.remove(other, safe=True),
            lambda: graph.sort(),  # noqa: PLW0108 (the journal replaces the method)
        ):
            with ir.journaling.Journal() as journal:
                edit()
            entry = journal.entries[0]
            is_assignment = entry.operation in ("set_name", "set_op_type", "set_version")
            yield entry.class_name, entry.operation, is_assignment and entry.details

    assert list(first_entries(onnxkit)) == list(first_entries(onnx_ir))


def test_journals_nest_and_leave_the_classes_as_they_were():
    before = dict(vars(onnxkit.Value))
    value, heard = onnxkit.val("a"), []
    with Journal() as outer:
        outer.add_hook(heard.append)
        with pytest.raises(TypeError), Journal() as inner:  # noqa: PT012
            assert get_current_journal() is inner
            value.name = 3
        assert get_current_journal() is outer
        value.name = "b"
    value.name = "c"
    assert get_current_journal() is None and dict(vars(onnxkit.Value)) == before
    assert [entry.details for entry in inner.entries] == ["'a' -> 3"]
    assert [entry.details for entry in heard] == ["'a' -> 3", "'a' -> 'b'"]


def test_an_entry_shows_its_place_and_keeps_nothing_alive(capsys):
    with Journal() as journal:
        value = onnxkit.val("short_lived")
    (entry,) = journal.entries
    assert entry.obj is value
    journal.display()
    assert f"{__file__}:" in capsys.readouterr().out
    del value
    gc.collect()
    entry.display()
    assert entry.obj is None and "<gone>" in capsys.readouterr().out

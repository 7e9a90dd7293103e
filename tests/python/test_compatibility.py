"""The command line and the files that onnxkit defines stay as docs/compatibility.md promises."""

import json
import re

import numpy as np
import onnx
import onnxruntime
import pytest

from compatibility_cases import CASES, FIXTURES
from pinned import FOLDER, check_list, departures, mask


def verbs(onnxkit):
    return re.findall(r"^  (\w+)  ", onnxkit("--help").stdout, re.MULTILINE)


def command_lines(onnxkit):
    yield from re.findall(r"onnxkit ((?:--|[a-z]).*)", onnxkit("--help").stdout)
    for verb in verbs(onnxkit):
        text = onnxkit(verb, "--help").stdout
        yield " ".join([verb, *re.findall(r"^  ([A-Z]+)  ", text, re.MULTILINE)])
        for short, flag, value in re.findall(
            r"^  (?:(-\w),)? +(--[\w-]+)( \S)?", text, re.MULTILINE
        ):
            for name in filter(None, (short, flag)):
                yield f"{verb} {name}{' VALUE' if value else ''}"


def test_the_verbs_and_flags_are_the_listed_ones(onnxkit):
    check_list("cli.txt", list(command_lines(onnxkit)))


def test_the_passes_and_rules_are_the_listed_ones(onnxkit):
    names = [
        f"{kind} {step['name']}"
        for kind in ("passes", "rules")
        for step in json.loads(onnxkit("optimize", f"--list-{kind}", "--json").stdout)[kind]
    ]
    check_list("steps.txt", names)


def test_every_verb_has_a_fixture(onnxkit):
    assert {case.command.split()[0] for case in CASES} == set(verbs(onnxkit))


def exactly(arrays):
    return [(name, array.dtype.descr, array.shape, array.tobytes()) for name, array in arrays]


def arrays_in(path):
    with np.load(path) as arrays:
        return dict(arrays)


def description(path):
    """What a caller of a quantized model relies on. The bodies of its layers may improve."""
    model = onnx.load(path)
    ports = [*model.graph.input, *model.graph.output]
    return {
        "metadata": {entry.key: entry.value for entry in model.metadata_props},
        "ports": [onnx.helper.printable_value_info(port) for port in ports],
        "domains": {opset.domain: True for opset in model.opset_import},
    }


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_a_command_gives_what_it_gave(onnxkit, tmp_path, case):
    for name in case.run(onnxkit, tmp_path):
        stored, made = FIXTURES / name, tmp_path / "new" / name
        assert stored.exists(), f"make {name} with `python tests/python/compatibility_cases.py`"
        if stored.suffix == ".npz":
            assert exactly(arrays_in(made).items()) == exactly(arrays_in(stored).items()), name
        else:
            read = description if stored.suffix == ".onnx" else lambda p: json.loads(p.read_bytes())
            assert list(departures(read(stored), read(made))) == [], name


@pytest.mark.parametrize("name", ["plain", "inlined", "float-io"])
def test_onnxruntime_agrees_with_the_stored_outputs(name):
    session = onnxruntime.InferenceSession(FIXTURES / f"{name}.onnx")
    inputs = arrays_in(FIXTURES / ("inputs.npz" if name == "float-io" else f"{name}-witness.npz"))
    outputs = arrays_in(FIXTURES / f"{name}-outputs.npz")
    found = session.run(
        list(outputs), {port.name: inputs[port.name] for port in session.get_inputs()}
    )
    assert exactly(zip(outputs, found, strict=True)) == exactly(outputs.items())


def test_the_arrays_that_numpy_wrote_came_back_unchanged():
    given, saved = (arrays_in(FIXTURES / name) for name in ("arrays.npz", "arrays-inputs.npz"))
    assert exactly(saved.items()) == exactly(given.items())


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({"new": 1, "time": 2.5, "passes": [{"runs": 3}, {"runs": 4, "new": 1}]}, []),
        ({"count": 2}, [".count was 1, and is 2"]),
        ({"count": True}, [".count was 1, and is True"]),
        ({"time": None}, [".time was '<real>', and is None"]),
        ({"shape": [1]}, [".shape was [1, None], and is [1]"]),
        ({"shape": [1, []]}, [".shape[1] was None, and is []"]),
        ({"passes": [{}]}, [".passes[0].runs is gone"]),
    ],
)
def test_a_document_may_only_grow(change, expected):
    document = {"count": 1, "time": 0.5, "shape": [1, None], "passes": [{"runs": 1}]}
    stored = mask(document, [".time", ".passes[]*"])
    assert list(departures(stored, document | change)) == expected


def test_a_list_fails_for_a_lost_line_and_for_a_new_one():
    lines = (FOLDER / "cli.txt").read_text().splitlines()
    with pytest.raises(pytest.fail.Exception, match=f"removed or changed.*\n{lines[0]}$"):
        check_list("cli.txt", lines[1:])
    with pytest.raises(pytest.fail.Exception, match=r"add them to .*cli\.txt:\ninfo --new$"):
        check_list("cli.txt", [*lines, "info --new"])

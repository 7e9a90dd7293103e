"""--report FILE.html: its files, and what Chromium makes of it."""

import json
from collections import Counter

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper

from browser import browser
from program import EXAMPLE

__all__ = ["browser"]

VERBS = ["info", "optimize", "quantize", "diff"]
NODE = "<script>"
TENSOR = "<script>alert('tensor')</script>"
OPERATOR = '"><script>{}&amp;<img src=x>'
FILE = "<script>'file.onnx"
LONG = "é" * 5000


def build(nodes, weights, output):
    def port(name):
        return [helper.make_tensor_value_info(name, TensorProto.FLOAT, [1, 4])]

    tensors = [numpy_helper.from_array(np.float32(v), name) for name, v in weights.items()]
    graph = helper.make_graph(nodes, "</title>\x1b\u202e", port("x"), port(output), tensors)
    opsets = [helper.make_opsetid("", 17), helper.make_opsetid("local", 1)]
    return helper.make_model(graph, opset_imports=opsets, ir_version=8)


def oddly_named(gain=1, last="Relu"):
    nodes = [
        helper.make_node("MatMul", ["x", TENSOR], ["a"], NODE),
        helper.make_node("Identity", ["a"], ["b"], f"/{LONG}/Identity"),
        helper.make_node("MatMul", ["b", LONG], ["c"], f"/{NODE}/MatMul"),
        helper.make_node(last, ["c"], ["y"], NODE + "last", domain="local" * (last == OPERATOR)),
    ]
    return build(nodes, {TENSOR: gain * np.eye(4), LONG: np.ones((4, 4))}, "y")


def chain(length, op="Relu"):
    names = ["x", *(f"v{i}" for i in range(length))]
    nodes = [helper.make_node(op, [names[i]], [names[i + 1]], f"/m{i}/n") for i in range(length)]
    return build(nodes, {}, names[-1])


@pytest.fixture
def report(onnxkit, tmp_path):
    """Runs a verb on a model, and gives the page's path."""

    def run(verb, model, *options, other=None, status=(0, 1), page=tmp_path / "page.html"):
        onnx.save(model, tmp_path / FILE)
        onnx.save(other or model, tmp_path / "other.onnx")
        rest = {
            "info": [],
            "optimize": [tmp_path / "out.onnx"],
            "quantize": [tmp_path / "out.onnx", "--input-range", "-1:1"],
            "diff": [tmp_path / "other.onnx"],
        }[verb]
        run.done = onnxkit(verb, tmp_path / FILE, *rest, *options, "--report", page, status=status)
        return page

    return run


def rows(browser, title):
    """The cells that have text in each row of that card."""
    return browser.evaluate(f"""
        [...[...document.querySelectorAll('section')]
            .find(card => card.firstChild.innerText == {json.dumps(title)})
            .querySelectorAll('tr:has(td)')]
        .map(row => [...row.cells].map(cell => cell.innerText).filter(text => text))""")


def count(browser, selector):
    return browser.evaluate(f"document.querySelectorAll({json.dumps(selector)}).length")


@pytest.mark.parametrize("verb", VERBS)
def test_a_page_shows_names_as_text_and_needs_nothing(report, browser, verb):
    last = "Relu" if verb == "quantize" else OPERATOR
    page = report(verb, oddly_named(last=last), other=oddly_named(gain=2))
    browser.open(page)
    text = browser.evaluate("document.body.innerText")
    assert TENSOR in text
    assert FILE in text
    assert FILE in browser.evaluate("document.title")
    assert last in text
    assert NODE in browser.evaluate("[...document.querySelectorAll('td')].map(td => td.innerText)")
    if verb == "diff":
        assert NODE + "last" in text
    assert "é…é" in text
    assert not set(text) & {"\x1b", "\u202e", "\ufffd"}
    assert count(browser, "script, img, a") == 0

    backgrounds = set()
    for width, scheme in [(1280, "light"), (700, "light"), (320, "dark")]:
        browser.emulate(width, scheme)
        assert browser.evaluate("document.documentElement.scrollWidth") <= width
        backgrounds.add(browser.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert len(backgrounds) == 2
    assert browser.complaints() == []
    assert browser.requests() == [page.as_uri()]


def test_the_policy_stops_a_script(report, browser):
    page = report("info", chain(1))
    page.write_bytes(page.read_bytes().replace(b"<main>", b"<script>window.ran = 1</script><main>"))
    browser.open(page)
    assert browser.evaluate("window.ran") is None
    assert "Content Security Policy" in str(browser.complaints())


def test_info_tells_where_the_bytes_and_the_arithmetic_are(report, browser):
    scoped = helper.make_node("MatMul", ["b", "w"], ["y"], "node_MatMul")
    scoped.metadata_props.add(key="pkg.torch.onnx.name_scopes", value="['', 'head', 'linear']")
    nodes = [
        helper.make_node("MatMul", ["x", "up"], ["a"], "/blocks/blocks.0/MatMul"),
        helper.make_node("Add", ["a", "blocks.1.bias"], ["b"]),
        scoped,
    ]
    weights = {"up": np.ones((4, 8)), "blocks.1.bias": np.ones(8), "w": np.ones((8, 4))}
    browser.open(report("info", build(nodes, weights, "y")))
    assert rows(browser, "Operators") == [["MatMul", "2", "67%"], ["Add", "1", "33%"]]
    assert rows(browser, "Arithmetic") == [["MatMul", "64", "100%"]]
    assert rows(browser, "Weights")[:2] == [["MatMul", "256 B", "89%"], ["Add", "32 B", "11%"]]
    assert rows(browser, "Modules") == [
        ["blocks.0", "1", "128 B", "32"],
        ["blocks.1", "1", "32 B"],
        ["head", "1", "128 B", "32"],
    ]


def test_optimize_counts_operators_as_onnx_does(report, browser, tmp_path):
    model = onnx.load(EXAMPLE)
    browser.open(report("optimize", model, "--json"))
    for column, each in [(1, model), (2, onnx.load(tmp_path / "out.onnx"))]:
        shown = {row[0]: int(row[column]) for row in rows(browser, "Operators")}
        assert +Counter(shown) == Counter(node.op_type for node in each.graph.node)
    rules = {row[0].split("\n")[0]: int(row[1]) for row in rows(browser, "What each rule did")}
    applied = json.loads(report.done.stdout)["rewrite"]["rules"]
    assert rules
    assert rules == {rule["name"]: rule["rewrites"] for rule in applied}


def test_diff_lists_what_differs(report, browser):
    browser.open(report("diff", oddly_named(), other=oddly_named(gain=3), status=1))
    assert rows(browser, "Weights that differ") == [["changed", f"{TENSOR} float[4,4]", "25%", "2"]]
    browser.open(report("diff", oddly_named(), status=0))
    assert "The models are the same" in browser.evaluate("document.body.innerText")


@pytest.mark.parametrize("length", [2, 14])
def test_quantize_never_shows_an_observation_as_a_proof(report, browser, tmp_path, length):
    # Each layer's bound grows sixteenfold, though its values cancel.
    names = ["x", *(f"v{i}" for i in range(length))]
    nodes = [helper.make_node("MatMul", [names[i], "w"], [names[i + 1]]) for i in range(length)]
    model = build(nodes, {"w": np.tile([[4], [-4]], (2, 4))}, names[-1])
    np.savez(tmp_path / "data.npz", x=np.float32([[0.1, 0.2, 0.3, 0.7]]))
    browser.open(report("quantize", model, "--calibration", tmp_path / "data.npz", "--json"))
    verdicts = [layer["verdict"] for layer in json.loads(report.done.stdout)["layers"]]
    assert ("observed" in verdicts) == (length == 14)
    assert [row[3] for row in rows(browser, "Layers")] == verdicts
    assert count(browser, "rect:not(.unproven)") == verdicts.count("proven")
    assert count(browser, "[aria-label='Bits by layer'] circle") == len(verdicts)
    verdict = browser.evaluate("document.querySelector('.verdict').innerText")
    assert ("NOT proven" in verdict) == (length == 14)
    assert ("proven impossible" in verdict) == (length == 2)
    assert "Assumes -1 <= x <= 1" in verdict


@pytest.mark.parametrize("verb", VERBS)
def test_a_page_of_many_nodes_is_small_and_always_the_same(report, verb):
    model, other = chain(5000), chain(5000, "Neg")
    first = report(verb, model, other=other).read_bytes()
    assert len(first) < 100_000
    assert b"of 5,000 are shown" in first or verb == "optimize"
    assert report(verb, model, other=other).read_bytes() == first


@pytest.mark.parametrize("verb", VERBS)
def test_a_model_without_nodes_has_a_page(report, verb):
    assert b"</html>" in report(verb, chain(0), status=0).read_bytes()


@pytest.mark.parametrize("verb", VERBS)
@pytest.mark.parametrize(
    ("name", "cause"),
    [("missing/a.html", "missing"), (FILE, "does not end in .html"), ("link.html", "the model")],
)
def test_a_bad_path_is_refused_before_the_work(report, tmp_path, verb, name, cause):
    (tmp_path / "link.html").symlink_to(FILE)
    report(verb, chain(1), page=tmp_path / name, status=2)
    assert cause in report.done.stderr
    assert onnx.load(tmp_path / FILE) == chain(1)
    assert {path.name for path in tmp_path.iterdir()} == {FILE, "other.onnx", "link.html"}


def test_a_page_never_replaces_a_data_file(onnxkit, report, tmp_path):
    report("optimize", oddly_named(), "--data-name", "page.html", status=2)
    assert "the result's data" in report.done.stderr

    model, data = tmp_path / "model.onnx", tmp_path / "data.html"
    onnx.save(
        oddly_named(), model, save_as_external_data=True, location=data.name, size_threshold=0
    )
    content = data.read_bytes()
    for args in [("info", model), ("diff", EXAMPLE, model)]:
        assert "the model's data" in onnxkit(*args, "--report", data, status=2).stderr
    assert data.read_bytes() == content

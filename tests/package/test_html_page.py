"""html_report(). tests/python/test_html_report.py looks at the page in a browser."""

import html
from pathlib import Path

import onnxkit

EXAMPLE = Path(__file__).resolve().parents[2] / "examples/encoder.onnx"


def test_the_page_shows_the_model_as_it_is_now():
    model = onnxkit.load(EXAMPLE)
    model.graph[0].op_type = "<script>"
    page = onnxkit.html_report(model)
    assert "<script>" not in page
    assert "><script></td>" in html.unescape(page)
    assert f"<h1>{model.graph.name}</h1>" in page
    assert "<h1>A title</h1>" in onnxkit.html_report(model, title="A title")

"""The limits are documented."""

import re

from program import REPOSITORY


def number(text, names):
    """The value of a C++ constant, or of a cell of the table."""
    text = re.sub(r"uint64_t\{1\}", "1", text).replace("^", "**")
    return eval(re.sub("[',]", "", text), {"__builtins__": {}}, names)


def test_the_table_has_every_limit_with_its_value():
    header = (REPOSITORY / "include/onnxkit/support/limits.h").read_text()
    defined = {}
    for name, value in re.findall(r"constexpr \w+ (\w+) =\s+([^;]+);", header):
        defined[name] = number(value, defined)
    assert len(defined) == header.count("constexpr")
    page = (REPOSITORY / "docs/limits.md").read_text()
    rows = re.findall(r"^\| `(\w+)` \| ([^|]+) \|", page, re.MULTILINE)
    assert [(name, number(value, {})) for name, value in rows] == list(defined.items())

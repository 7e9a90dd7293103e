"""The layers depend only one way, in the order of the table in docs/architecture.md."""

import posixpath
import re

import pytest

from program import REPOSITORY

FOLDERS = ("include", "src", "python/bindings")
UMBRELLA = "include/onnxkit/onnxkit.h"
INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*[<"]([^>"]+)[>"]', re.MULTILINE)
STANDARD = re.compile(r"[a-z_]+")
# Headers that only one layer may see, even through another header.
CONFINED = {
    "runtime": re.compile(r"(.*/)?onnxruntime.*"),
    "python": re.compile(r"nanobind/.*|(.*/)?(Python|structmember)\.h"),
}


def ranks():
    """The row of each layer in the table. The two fronts share a row."""
    section = (REPOSITORY / "docs/architecture.md").read_text().split("## Layers")[1]
    rows = re.findall(r"^\| (`.*?) \|", section.split("\n## ")[0], re.MULTILINE)
    return {name: rank for rank, row in enumerate(rows) for name in re.findall(r"`(\w+)", row)}


def layer_of(path):
    return path.removeprefix("include/onnxkit/").removeprefix("src/").split("/")[0]


def resolve(path, header, tree):
    """The file of the tree that an include means, or else the header as it is written."""
    folders = (posixpath.dirname(path), "include", "src")
    candidates = (posixpath.normpath(f"{folder}/{header}") for folder in folders)
    return next((each for each in candidates if each in tree), header)


def direct_violations(includes):
    rank = ranks()
    for path, targets in includes.items():
        layer = layer_of(path)
        if path != UMBRELLA and layer not in rank:
            yield f"{path} is in no layer"
        for target in targets:
            is_ours = target in includes
            is_public = target.startswith("include/") if is_ours else STANDARD.fullmatch(target)
            if path.startswith("include/") and not is_public:
                yield f"{path} is public, and {target} is not"
            if is_ours and layer in rank and layer_of(target) != layer:
                needed = rank["report"] if target == UMBRELLA else rank.get(layer_of(target), 0)
                if needed >= rank[layer]:
                    yield f"{path} includes {target}, of a later layer"


def leaks(includes):
    for owner, pattern in CONFINED.items():
        seen = {
            each for targets in includes.values() for each in targets if pattern.fullmatch(each)
        }
        while more := {path for path in includes.keys() - seen if includes[path] & seen}:
            seen |= more
        for path in seen & includes.keys():
            if layer_of(path) != owner:
                yield f"{path} sees headers that are only for {owner}"


def violations(tree):
    """What is wrong with a tree, which maps each path to the headers that it names."""
    includes = {path: {resolve(path, each, tree) for each in tree[path]} for path in tree}
    return sorted([*direct_violations(includes), *leaks(includes)])


@pytest.fixture(scope="module")
def tree():
    return {
        path.relative_to(REPOSITORY).as_posix(): INCLUDE.findall(path.read_text("utf-8"))
        for folder in FOLDERS
        for path in (REPOSITORY / folder).rglob("*")
        if path.suffix in (".h", ".cpp", ".inc")
    }


def test_the_layers_depend_only_one_way(tree):
    assert violations(tree) == []
    assert {layer_of(path) for path in tree if path != UMBRELLA} == ranks().keys()


@pytest.mark.parametrize(
    ("path", "header", "complaint"),
    [
        ("src/tensor/new.cpp", "onnxkit/ir/node.h", "later layer"),
        ("src/tensor/new.cpp", "../ir/access.h", "later layer"),
        ("src/report/new.cpp", "onnxkit/onnxkit.h", "later layer"),
        ("python/bindings/new.cpp", "cli/console.h", "later layer"),
        ("include/onnxkit/ir/new.h", "support/strings.h", "is public"),
        ("include/onnxkit/ir/new.h", "fmt/format.h", "is public"),
        ("src/cli/new.cpp", "onnxruntime_c_api.h", "only for runtime"),
        ("src/fixed/new.cpp", "runtime/values.h", "only for runtime"),
        ("src/ir/new.cpp", "nanobind/nanobind.h", "only for python"),
        ("src/ir/new.cpp", "Python.h", "only for python"),
        ("src/extra/new.cpp", "vector", "in no layer"),
    ],
)
def test_one_wrong_include_is_found(tree, path, header, complaint):
    (found,) = violations(tree | {path: [header]})
    assert found.startswith(path)
    assert complaint in found

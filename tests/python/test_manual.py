"""The manual's commands run, its C++ compiles, and its links lead somewhere.

tests/package/test_docs.py runs its Python.
"""

import gzip
import os
import re
import shutil
import subprocess

import pytest

from manual import BLOCKS, FENCED, PAGES, blocks_in, name_of, write_stand_ins
from program import REPOSITORY, TIMEOUT_SECONDS

# The only commands that are not run. Each one is listed as a skipped test, with the reason.
NOT_RUN = {
    r"^(make|cmake) ": "it builds the checkout",
    r"^pip install ": "it installs a package",
    r"\bbuild/fuzz/": "it needs the fuzzer's build",
    r"^python examples/python/": "it needs GPT-2; `make test-models` covers it",
    r"--provider cuda": "it needs a GPU",
    r"completion zsh": "it is not for bash; test_completion.py covers it",
}

# What the C++ examples take as given.
CPP_CONTEXT = """
#include <iostream>
#include <onnxkit/onnxkit.h>
using namespace onnxkit;
extern Ref<Model> model, a, b;
extern runtime::Session session;
extern float* pixels;
extern Array empty_cache;
extern std::vector<Array> tokens;
extern Feeds feeds;
void use(const runtime::Results&);
"""


def commands_of(block):
    lines = block.code.replace("\\\n", "").splitlines()
    return [line for line in lines if line.strip() and not line.startswith("#")]


def reason_not_to_run(command):
    return next((why for pattern, why in NOT_RUN.items() if re.search(pattern, command)), None)


def shell_examples():
    """For each block, the commands that run, in order; then each that does not."""
    for block in blocks_in("sh"):
        reasons = {command: reason_not_to_run(command) for command in commands_of(block)}
        if runnable := [command for command in commands_of(block) if not reasons[command]]:
            yield pytest.param(runnable, id=str(block))
        for command, why in reasons.items():
            if why:
                skip = pytest.mark.skip(reason=f"{block}: {command.split('#')[0].strip()}: {why}")
                yield pytest.param([command], id=f"{block}-not-run", marks=skip)


@pytest.fixture(scope="module")
def stand_ins(onnxkit, tmp_path_factory):
    folder = tmp_path_factory.mktemp("stand_ins")
    write_stand_ins(folder)
    (folder / "model.onnx.gz").write_bytes(gzip.compress((folder / "model.onnx").read_bytes()))
    onnxkit("optimize", "model.onnx", "optimized.onnx", cwd=folder)
    onnxkit("quantize", "model.onnx", "fixed.onnx", cwd=folder)
    return folder


@pytest.fixture
def shell(onnxkit, stand_ins, tmp_path):
    """Runs a command in a copy of the stand-ins' folder, and returns its output."""
    shutil.copytree(stand_ins, tmp_path, dirs_exist_ok=True)
    path = f"{onnxkit.path.parent}{os.pathsep}{os.environ['PATH']}"

    def run(command, statuses):
        done = subprocess.run(
            ["bash", "-o", "pipefail", "-ec", command],
            cwd=tmp_path,
            env=os.environ | {"PATH": path},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            timeout=TIMEOUT_SECONDS,
            check=False,
        )
        assert done.returncode in statuses, f"{command}\n{done.stdout}{done.stderr}"
        return done.stdout

    return run


@pytest.mark.parametrize("commands", list(shell_examples()))
def test_commands_run(shell, commands):
    for command in commands:
        shell(command, (0, 1) if command.startswith("onnxkit diff ") else (0,))


@pytest.mark.parametrize("block", blocks_in("console"), ids=str)
def test_transcripts_are_true(shell, block):
    for transcript in re.split(r"^\$ ", block.code, flags=re.MULTILINE)[1:]:
        command, _, shown = transcript.partition("\n")
        assert shell(command, (0, 1)) == shown


def test_no_command_hides_in_another_kind_of_block():
    command = re.compile(r"^(\$ |onnxkit [a-z]+ \S+\.\w)", re.MULTILINE)
    others = [block for block in BLOCKS if block.language not in ("sh", "console")]
    assert [str(block) for block in others if command.search(block.code)] == []
    assert {block.language for block in others} <= {"", "text", "json", "cmake", "cpp", "python"}


def as_function(block, name):
    """Includes, and functions with what precedes them, stay outside. The rest becomes a body."""
    outside = re.match(r"(?s)(.*^(#include [^\n]*|\})\n)?", block.code, re.MULTILINE)[0]
    body_line = block.line + outside.count("\n")
    return (
        f'#line {block.line} "{block.page}"\n{outside}void {name}() {{\n'
        f'#line {body_line} "{block.page}"\n{block.code.removeprefix(outside)}}}\n'
    )


@pytest.mark.release_build
def test_cpp_compiles():
    examples = [as_function(block, f"example_{i}") for i, block in enumerate(blocks_in("cpp"))]
    compiler = os.environ.get("CXX", "c++")
    done = subprocess.run(
        [compiler, "-std=c++20", "-fsyntax-only", f"-I{REPOSITORY / 'include'}", "-xc++", "-"],
        input=CPP_CONTEXT + "".join(examples),
        capture_output=True,
        encoding="utf-8",
        check=False,
    )
    assert done.returncode == 0, done.stderr


def prose_of(page):
    return FENCED.sub("", page.read_text(encoding="utf-8"))


def anchors_of(page):
    """As GitHub makes them."""
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links_of(page):
    """The file and the anchor of each relative link."""
    for link in re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`]*`", "", prose_of(page))):
        if "://" not in link:
            path, _, anchor = link.partition("#")
            yield (page.parent / path).resolve() if path else page, anchor


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_resolve(page):
    for target, anchor in links_of(page):
        assert target.exists()
        assert not anchor or anchor in anchors_of(target), f"{name_of(target)}#{anchor}"


def test_the_readme_links_every_page():
    readme = REPOSITORY / "README.md"
    linked = {readme, *(target for target, _ in links_of(readme))}
    assert [name_of(page) for page in PAGES if page not in linked] == []


def test_the_readme_shows_every_verb(onnxkit):
    verbs = re.findall(r"^  (\w+)", onnxkit("--help").stdout.partition("Verbs:")[2], re.MULTILINE)
    code = "".join(block.code for block in blocks_in("sh") if block.page == "README.md")
    shown = re.findall(r"^onnxkit (\w+)", code, re.MULTILINE)
    assert set(shown) == set(verbs)

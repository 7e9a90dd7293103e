"""Shell completion, by pressing Tab in the shells themselves."""

import os
import pty
import re
import select
import shutil
import subprocess

import pytest

SHELLS = {
    "bash": (["--norc", "--noprofile", "-i"], "source ./script"),
    "zsh": (["-f", "-i"], "autoload -U compinit; compinit -u -D; source ./script"),
    "zsh-fpath": (["-f", "-i"], "fpath=($PWD/fn $fpath); autoload -U compinit; compinit -u -D"),
}


@pytest.fixture(scope="module", params=SHELLS)
def typed(request, onnxkit, tmp_path_factory):
    """Types a line, and returns the arguments that the program would get."""
    name = request.param.partition("-")[0]
    if not shutil.which(name):
        pytest.skip(f"{name} is not installed")
    folder = tmp_path_factory.mktemp("shell")
    for each in ("fn", "my folder"):
        (folder / each).mkdir()
    for each in ("script", "fn/_onnxkit"):
        (folder / each).write_text(onnxkit("completion", name).stdout)
    (folder / "my model.onnx").touch()
    options, setup = SHELLS[request.param]
    ours, theirs = pty.openpty()
    shell = subprocess.Popen(
        [name, *options],
        stdin=theirs,
        stdout=theirs,
        stderr=theirs,
        cwd=folder,
        env={"PATH": os.environ["PATH"], "HOME": str(folder), "TERM": "xterm"},
        start_new_session=True,
    )
    os.close(theirs)

    def type_line(line):
        os.write(ours, line.encode() + b"\n")
        seen = b""
        while not (match := re.search(rb"<<(.*)>>.*READY", seen, re.DOTALL)):
            assert select.select([ours], [], [], 60)[0], seen
            seen += os.read(ours, 4096)
        return match[1].decode().split("|")[:-1]

    show = r"""onnxkit() { printf '\74\74'; printf '%s|' "$@"; printf '\76\76\n'; }"""
    type_line(f"{setup}; PS1=REA''DY; {show}; onnxkit")
    yield lambda line: type_line("onnxkit " + line)
    shell.kill()
    shell.wait()
    os.close(ours)


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("conv\t", ["convert"]),
        ("completion z\t", ["completion", "zsh"]),
        ("convert --safet\t", ["convert", "--safetensors"]),
        ("info --safet\t", ["info", "--safet"]),
        ("convert --external-data ne\t", ["convert", "--external-data", "never"]),
        ("convert --external-data=al\t", ["convert", "--external-data=always"]),
        ("run --engine ex\t", ["run", "--engine", "exact"]),
        ("convert my\\ m\t my\\ m\t", ["convert", "my model.onnx", "my model.onnx"]),
        ("run --inputs 'my m\t", ["run", "--inputs", "my model.onnx"]),
        ("info --trust-dir my\t", ["info", "--trust-dir", "my folder"]),
        ("info --top my\t", ["info", "--top", "my"]),
    ],
)
def test_tab(typed, line, expected):
    assert [word.rstrip("/") for word in typed(line)] == expected


@pytest.mark.parametrize("shell", ["bash", "zsh"])
def test_every_option_is_offered(onnxkit, shell):
    def options(text):
        return set(re.findall(r"--[a-z][a-z-]+", text))

    overview = onnxkit("--help").stdout
    verbs = re.findall(r"^  (\w+)", overview.partition("Verbs:")[2], re.MULTILINE)
    helps = overview + "".join(onnxkit(verb, "--help").stdout for verb in verbs)
    assert options(onnxkit("completion", shell).stdout) == options(helps)


def test_another_shell_is_refused(onnxkit):
    assert "bash or zsh" in onnxkit("completion", "fish", status=2).stderr

"""Each way to install onnxkit gives something that works outside the checkout."""

import json
import os
import re
import shutil
import subprocess
import sys
import zipfile

import onnx
import pytest

from program import EXAMPLE, REPOSITORY, Program

pytestmark = pytest.mark.release_build


def run(*command, **options):
    done = subprocess.run(
        [str(part) for part in command],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
        **options,
    )
    assert done.returncode == 0, done.stdout
    return done.stdout


@pytest.fixture(scope="module")
def build_dir(onnxkit):
    if not (onnxkit.path.parent / "CMakeCache.txt").exists():
        pytest.skip("the program under test is not in its build folder")
    return onnxkit.path.parent


@pytest.fixture(scope="module")
def pip_environment(build_dir):
    """With the compiler and flags of the build under test, the compiler cache has every object."""
    cache = (build_dir / "CMakeCache.txt").read_text()
    settings = dict(re.findall(r"^(\w+):\w+=(.*)$", cache, re.MULTILINE))
    names = ["ONNXKIT_UNITY_BUILD", "ONNXKIT_WARNINGS_AS_ERRORS"]
    # PYTHONPATH would show pip the package of the build under test.
    return {name: value for name, value in os.environ.items() if name != "PYTHONPATH"} | {
        "CXX": settings["CMAKE_CXX_COMPILER"],
        "SKBUILD_CMAKE_DEFINE": ";".join(f"{name}={settings[name]}" for name in names),
    }


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    """A repository of the working tree as it is now, edits that are not committed included."""
    if not (REPOSITORY / ".git").exists():
        pytest.skip("not a git checkout")
    clone = tmp_path_factory.mktemp("clone")
    names = run(
        "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=REPOSITORY
    )
    for name in names.split("\0"):
        if (REPOSITORY / name).is_file():
            (clone / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(REPOSITORY / name, clone / name)
    # Variables such as GIT_DIR, which a hook has, would turn these on the real repository.
    environment = {"PATH": os.environ["PATH"]}
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for arguments in (["init"], ["add", "."], ["commit", "--message=test"]):
        run(*git, *arguments, cwd=clone, env=environment)
    return clone


def install_in_new_environment(requirement, folder, environment):
    run(sys.executable, "-m", "venv", "--without-pip", folder)
    pip = [sys.executable, "-m", "pip", "--python", folder / "bin/python"]
    run(*pip, "install", requirement, cwd=folder, env=environment)
    return folder / "bin/onnxkit"


def check_program(path, folder):
    assert not path.read_bytes().startswith(b"#!"), "a script would start Python for each run"
    done = Program(path)("optimize", EXAMPLE, "out.onnx", "--json", cwd=folder, env={})
    report = json.loads(done.stdout)
    assert len(onnx.load(folder / "out.onnx").graph.node) < report["before"]["nodes"]


def check_package(environment_dir, folder):
    """With nothing installed but what the package requires."""
    script = (
        "import importlib.resources, sys, onnxkit as ir\n"
        "model = ir.load(sys.argv[1])\n"
        "before = len(model.graph)\n"
        "ir.optimize(model)\n"
        "ir.save(model, 'python.onnx')\n"
        "assert len(ir.load('python.onnx').graph) < before\n"
        "files = {file.name for file in importlib.resources.files(ir).iterdir()}\n"
        "assert {'py.typed', '_native.pyi'} <= files\n"
    )
    run(environment_dir / "bin/python", "-c", script, EXAMPLE, cwd=folder, env={})


def test_a_wheel_from_a_git_url(onnxkit, clone, pip_environment, tmp_path):
    """These are the two steps of `pip install URL`, so one slow build serves for both ways."""
    url = f"git+{clone.as_uri()}"
    run(sys.executable, "-m", "pip", "wheel", url, cwd=tmp_path, env=pip_environment)
    [wheel] = tmp_path.glob("onnxkit-*.whl")
    version = onnxkit("--version").stdout.split()[1]
    assert wheel.name.startswith(f"onnxkit-{version}-")
    with zipfile.ZipFile(wheel) as archive:
        assert not [name for name in archive.namelist() if name.endswith((".a", ".h", ".cmake"))]
    check_program(install_in_new_environment(wheel, tmp_path / "venv", pip_environment), tmp_path)
    check_package(tmp_path / "venv", tmp_path)


def test_cpp_example_against_the_installed_package(build_dir, tmp_path):
    run("cmake", "--install", build_dir, "--prefix", tmp_path / "staged")
    prefix = (tmp_path / "staged").rename(tmp_path / "prefix")  # The package can be moved.
    check_program(prefix / "bin/onnxkit", tmp_path)
    for file in prefix.rglob("*.cmake"):
        assert str(REPOSITORY) not in file.read_text()

    source = shutil.copytree(REPOSITORY / "examples/cpp", tmp_path / "example")
    run("cmake", "-S", source, "-B", tmp_path / "build", f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", tmp_path / "build")
    output = run(tmp_path / "build/clean_model", EXAMPLE, tmp_path / "clean.onnx")

    before, after = onnx.load(EXAMPLE), onnx.load(tmp_path / "clean.onnx")
    onnx.checker.check_model(after, full_check=True)
    assert output == f"{len(before.graph.node)} nodes -> {len(after.graph.node)} nodes\n"
    assert [(p.key, p.value) for p in after.metadata_props] == [("cleaned_by", "clean_model")]


def test_the_umbrella_header_includes_every_public_header():
    include = REPOSITORY / "include"
    listed = re.findall(r'#include "(.*)"', (include / "onnxkit/onnxkit.h").read_text())
    assert set(listed) == {str(path.relative_to(include)) for path in include.glob("onnxkit/*/*.h")}

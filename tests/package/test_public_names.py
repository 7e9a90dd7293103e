"""The public names and their parameters are those in tests/compatibility/python.txt."""

import ast
import dataclasses
import enum
import importlib
import inspect
import pkgutil
import re
import typing

import pytest

import onnxkit
from onnxkit import _containers, _metadata, _value
from pinned import check_list

# Special methods that Python's own decorators add or rename between its versions.
GENERATED = {
    "__init__", "__new__", "__init_subclass__", "__subclasshook__", "__class_getitem__",
    "__annotate__", "__annotate_func__", "__replace__", "__getnewargs__", "__getstate__",
    "__setstate__", "__setattr__", "__delattr__", "__repr__", "__str__", "__format__", "__dir__",
    "__post_init__",
}  # fmt: skip

# Classes without a public name, whose members a user reaches through these.
HANDED_OUT = {
    "onnxkit.Graph.inputs": _containers.GraphInputs,
    "onnxkit.Graph.outputs": _containers.GraphOutputs,
    "onnxkit.Graph.initializers": _containers.GraphInitializers,
    "onnxkit.Model.functions": _containers.Functions,
    "onnxkit.Node.attributes": _containers.Attributes,
    "onnxkit.Node.meta": _metadata.MetadataStore,
    "onnxkit.Value.uses()[0]": _value.Usage,
}


class Text(str):
    """A default that is shown as it is."""

    __repr__ = str.__str__


def plain_default(value):
    if isinstance(value, enum.Enum):
        return Text(f"{type(value).__name__}.{value.name}")
    is_plain = value is None or isinstance(value, int | float | str | tuple)
    return value if is_plain or value is inspect.Parameter.empty else Text("...")


def native_parameters(function):
    """nanobind puts a signature in the first line of the docstring."""
    if not type(function).__module__.startswith("nanobind"):
        return "(...)"
    arguments = ast.parse(f"def {function.__doc__.splitlines()[0]}: pass").body[0].args
    arguments.args = [each for each in arguments.args if each.arg != "self"]
    for each in ast.walk(arguments):
        each.annotation = None
    return f"({ast.unparse(arguments)})"


def parameters(function):
    try:
        signature = inspect.signature(function)
    except ValueError:
        return native_parameters(function.__init__ if inspect.isclass(function) else function)
    kept = [
        each.replace(annotation=each.empty, default=plain_default(each.default))
        for each in signature.parameters.values()
        if each.name not in ("self", "cls") and not each.name.startswith("_")
    ]
    return str(inspect.Signature(kept))


def is_ours(cls):
    return cls.__module__.partition(".")[0] == "onnxkit"


def is_settable(member):
    if not inspect.isgetsetdescriptor(member):
        return isinstance(member, property) and member.fset is not None
    # A native setter refuses an object that is not initialized, but with another exception.
    with pytest.raises((AttributeError, TypeError)) as refusal:
        member.__set__(member.__objclass__.__new__(member.__objclass__), None)
    return refusal.type is TypeError


def instance_attributes(cls):
    constructor = vars(cls).get("__init__")
    if not inspect.isfunction(constructor) or dataclasses.is_dataclass(cls):
        return []
    return re.findall(r"^ +self\.([a-z]\w*)(?::.*)? = ", inspect.getsource(constructor), re.M)


def member_line(cls, name):
    member = inspect.getattr_static(cls, name)
    if name.startswith("__"):
        return name if inspect.isroutine(member) and name not in GENERATED else None
    if name.startswith("_"):
        return None
    if is_settable(member):
        return f"{name} (settable)"
    return name + parameters(getattr(cls, name)) if callable(getattr(cls, name)) else name


def member_lines(path, cls):
    bases = list(filter(is_ours, cls.__mro__))
    names = {name for base in bases for name in vars(base)}
    if issubclass(cls, enum.Enum):
        names = {name for name in names - cls.__members__.keys() if not name.startswith("_")}
    elif not getattr(cls, "_is_protocol", False):
        attributes = {name for base in bases for name in instance_attributes(base)}
        yield from (f"{path}.{name}" for name in attributes - names)
    yield from (f"{path}.{line}" for name in names if (line := member_line(cls, name)))


def class_lines(path, cls):
    if issubclass(cls, enum.Enum):
        yield path
        yield from (f"{path}.{name} = {each.value!r}" for name, each in cls.__members__.items())
    elif typing.is_typeddict(cls):
        yield from (f"{path}[{key!r}]" for key in cls.__annotations__)
    elif getattr(cls, "_is_protocol", False):
        yield path
    else:
        yield path + parameters(cls)
    if issubclass(cls, Exception):
        yield from (f"{path} is a {base.__name__}" for base in cls.__mro__[1:-3])
    yield from member_lines(path, cls)


def public_lines():
    found = [each.name for each in pkgutil.walk_packages(onnxkit.__path__, "onnxkit.")]
    described = {}  # A class that has several names is spelled out under the shortest.
    for module_name in sorted(["onnxkit", *found], key=lambda name: (name.count("."), name)):
        if "._" in module_name:
            continue
        module = importlib.import_module(module_name)
        for name in module.__all__:
            path, value = f"{module_name}.{name}", getattr(module, name)
            if not inspect.isclass(value):
                yield path + parameters(value) if inspect.isroutine(value) else path
            elif described.setdefault(value, path) == path:
                yield from class_lines(path, value)
            else:
                yield f"{path} = {described[value]}"
    for path, cls in HANDED_OUT.items():
        yield from member_lines(path, cls)


def test_the_public_names_are_the_listed_ones():
    check_list("python.txt", list(public_lines()))

"""The package has the public names and signatures of the installed onnx_ir."""

import dataclasses
import enum
import importlib
import inspect
import pkgutil
import subprocess
import sys
from fnmatch import fnmatchcase

import onnx
import onnx_ir
import pytest

import onnxkit

# Each known difference, as a pattern for what differences() yields, with its reason.
EXCEPTIONS = {
    "load takes *'trusted_dirs'*": "more keywords say which data files may be read",
}

MODULES = [""] + [
    module.name.removeprefix("onnx_ir")
    for module in pkgutil.walk_packages(onnx_ir.__path__, "onnx_ir.")
    if "._" not in module.name
]
# What every class has, or has only because of how it is built.
MACHINERY = {*dir(object), "__class_getitem__", "__annotations__"} - {"__init__"}


def parameters(function):
    """What a caller can rely on. The names of positional-only parameters are not part of that."""

    def default(value):
        is_plain = value is None or isinstance(value, int | float | str | tuple)
        return repr(value) if is_plain else value is not inspect.Parameter.empty

    return [
        (
            p.name if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY) else "",
            p.kind.name,
            default(p.default),
        )
        for p in inspect.signature(function).parameters.values()
        if p.name != "self" and not p.name.startswith("_")
    ]


def compare_calls(path, theirs, ours):
    wanted, found = parameters(theirs), parameters(ours)
    if wanted != found:
        yield f"{path} takes {found}, not {wanted}"


def is_settable(member):
    return member.fset is not None if isinstance(member, property) else True


def compare_classes(path, theirs, ours):
    if issubclass(theirs, enum.Enum) and [(m.name, m.value) for m in theirs] != [
        (m.name, m.value) for m in ours
    ]:
        yield f"{path} has other members"
    if dataclasses.is_dataclass(theirs) and parameters(theirs) != parameters(ours):
        yield f"{path} has other fields"
    for base in theirs.__mro__[1:]:
        if base.__module__ in ("builtins", "collections.abc") and not issubclass(ours, base):
            yield f"{path} is no {base.__name__}"
    for name in dir(theirs):
        member = inspect.getattr_static(theirs, name, None)
        is_special = name.startswith("__") and inspect.isfunction(member)
        if name in MACHINERY or (name.startswith("_") and not is_special):
            continue
        if inspect.ismemberdescriptor(member):
            continue  # A slot, which here may be set on the instance. See the test for those.
        if not hasattr(ours, name):
            yield f"{path}.{name} is missing"
        elif isinstance(member, property):
            own = inspect.getattr_static(ours, name)
            if not inspect.isdatadescriptor(own):
                yield f"{path}.{name} is no property"
            elif is_settable(member) and not is_settable(own):
                yield f"{path}.{name} cannot be set"
        elif name == "__init__":
            if not getattr(theirs, "_is_protocol", False) and not issubclass(theirs, enum.Enum):
                yield from compare_calls(path, theirs, ours)
        elif not is_special and inspect.isfunction(getattr(member, "__func__", member)):
            yield from compare_calls(f"{path}.{name}", getattr(theirs, name), getattr(ours, name))


def compare_modules(path, theirs, ours):
    for name in theirs.__all__:
        where = f"{path}.{name}".lstrip(".")
        wanted = getattr(theirs, name)
        if name not in ours.__all__:
            yield f"{where} is missing"
        elif inspect.isfunction(wanted):
            yield from compare_calls(where, wanted, getattr(ours, name))
        elif inspect.isclass(wanted):
            yield from compare_classes(where, wanted, getattr(ours, name))


def differences():
    for path in MODULES:
        pair = [importlib.import_module(package + path) for package in ("onnx_ir", "onnxkit")]
        yield from compare_modules(path, *pair)


def test_the_only_differences_are_the_listed_ones():
    found = list(differences())
    assert [d for d in found if not any(fnmatchcase(d, pattern) for pattern in EXCEPTIONS)] == []
    assert [p for p in EXCEPTIONS if not any(fnmatchcase(d, p) for d in found)] == []


def test_the_comparison_notices_differences():
    class Theirs:
        size = property(len, len)

        def gone(self): ...
        def grow(self, by=1): ...

    class Ours:
        size = property(len)

        def grow(self, by=2): ...

    found = [" ".join(line.split()[:2]) for line in compare_classes("C", Theirs, Ours)]
    assert found == ["C.gone is", "C.grow takes", "C.size cannot"]


def instances(ir):
    value = ir.val("x", ir.DataType.FLOAT, ["N"])
    node = ir.node("Relu", [value])
    graph = ir.Graph([value], node.outputs, nodes=[node])
    return {
        "ValueProtocol": value,
        "NodeProtocol": node,
        "GraphProtocol": graph,
        "GraphViewProtocol": ir.GraphView([value], node.outputs, nodes=[node]),
        "FunctionProtocol": ir.Function("d", "f", graph=graph, attributes=()),
        "ModelProtocol": ir.Model(graph, ir_version=10),
        "AttributeProtocol": ir.AttrInt64("a", 1),
        "ReferenceAttributeProtocol": ir.RefAttr("a", "b", ir.AttributeType.INT),
        "ShapeProtocol": value.shape,
        "SymbolicDimProtocol": value.shape[0],
        "TypeProtocol": value.type,
        "TensorProtocol": ir.tensor([1.0]),
    }


@pytest.mark.parametrize("kind", instances(onnx_ir))
def test_instances_have_the_same_attributes_and_protocols(kind):
    theirs, ours = instances(onnx_ir)[kind], instances(onnxkit)[kind]
    slots = [n for n in dir(theirs) if inspect.ismemberdescriptor(getattr(type(theirs), n, None))]
    public = [name for name in (*slots, *getattr(theirs, "__dict__", ())) if name[0] != "_"]
    assert [name for name in public if not hasattr(ours, name)] == []
    assert isinstance(ours, getattr(onnxkit, kind))
    for protocol in instances(onnx_ir):
        expected = isinstance(theirs, getattr(onnx_ir, protocol))
        assert isinstance(ours, getattr(onnxkit, protocol)) == expected, protocol


def test_the_signature_of_each_operator_is_the_same():
    def describe(ir, schema):
        def fields(param):
            if param.is_attribute():
                default = param.default
                return param.name, param.type.name, param.required, default.name, str(default.value)
            allowed = sorted(map(repr, param.type_constraint.allowed_types))
            return str(param), allowed, param.required, param.variadic, param.min_arity

        signature = ir.schemas.OpSignature.from_op_schema(schema)
        return signature.since_version, [fields(p) for p in (*signature, *signature.outputs)]

    compared = 0
    for schema in onnx.defs.get_all_schemas_with_history():
        if (schema.name, schema.since_version) == ("Split", 1):
            continue  # Both refuse it: an input and an attribute have one name.
        ours = describe(onnxkit, schema)
        if "Map(" not in str(ours):  # onnx_ir has no such type.
            assert ours == describe(onnx_ir, schema), schema.name
            compared += 1
    assert compared > 500


def test_the_import_needs_no_optional_package():
    script = f"""
import importlib, sys
for path in {MODULES!r}:
    importlib.import_module("onnxkit" + path)
print(sorted({{"onnx", "onnx_ir", "torch", "sympy"}} & set(sys.modules)))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[]\n"

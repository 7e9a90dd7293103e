"""install_as_onnx_ir() lasts for a process, so each test starts one."""

import subprocess
import sys

import pytest

INSTALL = "import onnxkit; onnxkit.install_as_onnx_ir()\n"


def run(script):
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_each_path_gives_the_same_module():
    run(
        INSTALL * 2
        + """
import importlib, sys
for path in ("", ".passes.common.naming", ".passes", ".serde", ".journaling", ".testing",
             ".tensor_adapters", "._cloner", "._convenience", "._enums", "._protocols", "._graph"):
    module = importlib.import_module("onnx_ir" + path)
    assert module is sys.modules["onnxkit" + path], path
    assert module.__name__ == module.__spec__.name == "onnxkit" + path
from onnx_ir import _core, analysis
from onnx_ir._tape import Builder
assert _core.Node is onnxkit.Node and analysis is sys.modules["onnxkit.analysis"]
try:
    import onnx_ir._linked_list
except ModuleNotFoundError:
    pass
else:
    raise AssertionError("a module of the real package was found")
"""
    )


def test_the_real_package_is_not_needed():
    run(INSTALL + "import sys; sys.path.clear(); from onnx_ir.passes.common import InlinePass")


def test_it_is_refused_after_the_real_package():
    with pytest.raises(AssertionError, match="RuntimeError: onnx_ir has been imported"):
        run("import onnx_ir\n" + INSTALL)


ONNXSCRIPT = '''
import numpy as np, onnx, onnxruntime, onnx_ir as ir
import onnxscript.optimizer, onnxscript.rewriter

source = onnx.parser.parse_model("""
<ir_version: 10, opset_import: ["" : 21, "local" : 1]>
g (float[N, 4] x) => (float[N, 4] y) {
  two = Constant<value_float = 2.0>()
  four = Mul(two, two)
  yes = Greater(four, two)
  a = If(yes) <then_branch = t () => (float[N, 4] p) { p = Mul(x, four) },
               else_branch = e () => (float[N, 4] q) { q = Neg(x) }>
  unused = Exp(a)
  b = local.Gate<alpha = 0.5>(a)
  y = Identity(b)
}
<domain: "local", opset_import: ["" : 21]>
Gate<alpha>(v) => (r) { s = Sigmoid(v) m = Mul(v, s) r = LeakyRelu<alpha: float = @alpha>(m) }
""")
model = ir.from_proto(source)

def report():
    proto = ir.to_proto(model)
    onnx.checker.check_model(proto, full_check=True)
    feed = {"x": np.linspace(-2, 2, 12, dtype=np.float32).reshape(3, 4)}
    got, want = (onnxruntime.InferenceSession(each.SerializeToString()).run(None, feed)[0]
                 for each in (proto, source))
    np.testing.assert_allclose(got, want, rtol=1e-4, atol=1e-6)
    print(type(model).__module__.partition(".")[0], *(node.op_type for node in model.graph))

onnxscript.optimizer.optimize(model)
report()
rule = onnxscript.rewriter.RewriteRule(
    lambda op, v: op.Mul(v, op.Sigmoid(v)),
    lambda op, v: op.Div(v, op.Add(op.Exp(op.Neg(v)), op.Constant(value=ir.tensor(1.0)))),
)
onnxscript.rewriter.rewrite(model, [rule])
report()
'''


def test_onnxscript_optimizes_and_rewrites():
    assert run(INSTALL + ONNXSCRIPT).splitlines() == [
        "onnxkit Mul Sigmoid Mul LeakyRelu",
        "onnxkit Mul Neg Exp Constant Add Div LeakyRelu",
    ]

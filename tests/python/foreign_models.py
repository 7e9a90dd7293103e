"""Small models as other tools write them. Each can be cut in two at the value `features`."""

import numpy as np
import onnx
import pytest
from onnx import helper, numpy_helper


def parse(text, opset=13, ir_version=8, **shapes):
    """Each keyword adds a float initializer of that shape."""
    model = onnx.parser.parse_model(
        f'<ir_version: {ir_version}, opset_import: ["" : {opset}]> g {text}'
    )
    random = np.random.default_rng(0)
    for name, shape in shapes.items():
        weights = random.uniform(0.1, 0.5, shape).astype(np.float32)
        model.graph.initializer.append(numpy_helper.from_array(weights, name))
    return model


def classifier(**versions):
    text = """(float[N,3,6,6] x) => (float[N,5] y) <int64[2] rows = {-1, 4}> {
        c = Conv(x, w, b)
        n = BatchNormalization(c, scale, b, b, scale)
        features = Relu(n)
        p = GlobalAveragePool(features)
        flat = Reshape(p, rows)
        t = Transpose(v)
        scores = MatMul(flat, t)
        y = Softmax(scores)
    }"""
    return parse(text, **versions, w=(4, 3, 3, 3), b=4, scale=4, v=(5, 4))


def ir_version_3():
    model = classifier(opset=8, ir_version=3)
    del model.graph.value_info[:]
    for tensor in model.graph.initializer:
        declared = helper.make_tensor_value_info(tensor.name, tensor.data_type, tensor.dims)
        model.graph.input.append(declared)
    return model


def domain_spelled_out():
    model = classifier()
    for holder in (*model.opset_import, *model.graph.node):
        holder.domain = "ai.onnx"
    return model


def with_batch(**dimension):
    """Every activation is declared, with this as its first dimension."""
    model = onnx.shape_inference.infer_shapes(classifier())
    for value in (*model.graph.input, *model.graph.output, *model.graph.value_info):
        if value.name not in ("rows", "t"):
            value.type.tensor_type.shape.dim[0].CopyFrom(
                onnx.TensorShapeProto.Dimension(**dimension)
            )
    return model


def stale_value_info():
    """The interface was opened after an export at batch size 1, and a node was removed."""
    model = with_batch(dim_value=1)
    for value in (*model.graph.input, *model.graph.output):
        value.type.tensor_type.shape.dim[0].dim_param = "N"
    model.graph.value_info.append(helper.make_tensor_value_info("gone", 1, [3]))
    return model


def unsorted():
    model = classifier()
    model.graph.node.reverse()
    return model


def like_tf2onnx():
    """Channels come last, names have colons, and each open size has a name of its own."""
    text = """(float[unk__1,6,6,3] "x:0") => (float[unk__2,2] "Identity:0")
        <int64[2] axes = {2, 3}, float low = {0}, float high = {6}> {
        "conv__1:0" = Transpose<perm = [0, 3, 1, 2]>("x:0")
        "conv/BiasAdd:0" = Conv<pads = [0, 0, 1, 1], strides = [2, 2]>("conv__1:0", w)
        features = Clip("conv/BiasAdd:0", low, high)
        "pool/Mean:0" = GlobalAveragePool(features)
        "pool/Squeeze:0" = Squeeze("pool/Mean:0", axes)
        "Identity:0" = MatMul("pool/Squeeze:0", v)
    }"""
    return parse(text, opset=15, w=(4, 3, 3, 3), v=(4, 2))


def like_paddle2onnx():
    """Weights are Constant nodes, Identity is everywhere, and open sizes are -1."""
    text = """(float[-1,3,6,6] x) => (float[-1,2] "linear_0.tmp_1") <int64[2] rows = {0, -1}> {
        "conv2d_0.tmp_0" = Conv(x, w)
        "p2o.Identity.1" = Identity("conv2d_0.tmp_0")
        features = HardSigmoid("p2o.Identity.1")
        "pool2d_0.tmp_0" = GlobalAveragePool(features)
        "flatten_0.tmp_0" = Reshape("pool2d_0.tmp_0", rows)
        "p2o.MatMul.1" = MatMul("flatten_0.tmp_0", v)
        "linear_0.tmp_1" = Identity("p2o.MatMul.1")
    }"""
    model = parse(text, opset=11, w=(4, 3, 3, 3), v=(4, 2))
    for tensor in model.graph.initializer:
        model.graph.node.insert(0, helper.make_node("Constant", [], [tensor.name], value=tensor))
    del model.graph.initializer[:]
    return model


def from_scikit_learn(kind):
    """A fitted pipeline, converted by skl2onnx itself."""
    skl2onnx = pytest.importorskip("skl2onnx")
    from sklearn import ensemble, linear_model, pipeline, preprocessing  # noqa: PLC0415 (slow)

    x = np.random.default_rng(0).normal(size=(40, 4)).astype(np.float32)
    labels = np.array(["no", "sí"])[(x[:, 0] > 0).astype(int)]
    if kind == "forest":
        steps = preprocessing.StandardScaler(), ensemble.RandomForestClassifier(3, random_state=0)
    else:
        x = np.where(x[:, :1] > 0, "a", "b")
        steps = preprocessing.OneHotEncoder(), linear_model.LogisticRegression()
    model = skl2onnx.to_onnx(pipeline.make_pipeline(*steps).fit(x, labels), x[:1])
    cut = next(node.input[0] for node in model.graph.node if node.op_type.endswith("Classifier"))
    for node in model.graph.node:
        for names in (node.input, node.output):
            names[:] = ["features" if name == cut else name for name in names]
    return model


def write_with_location(folder, location):
    """The weights go to `sub dir/weights.bin`, whatever the model says."""
    model = classifier()
    (folder / "sub dir").mkdir()
    path = folder / "model.onnx"
    onnx.save(
        model, path, save_as_external_data=True, location="sub dir/weights.bin", size_threshold=70
    )
    for tensor in model.graph.initializer:
        for entry in tensor.external_data:
            if entry.key == "location":
                entry.value = location
    path.write_bytes(model.SerializeToString())
    return path

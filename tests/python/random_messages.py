"""Seeded models that set any field of onnx.proto in any way, going by its descriptors."""

import math
import random

import onnx
from google.protobuf.descriptor import FieldDescriptor

# Few names, so that they collide, shadow each other and are declared twice.
NAMES = ["a", "b", "c", "d", "", "名", "a name too long to be held in place", "ai.onnx"]
INTEGERS = [0, 0, 1, 2, -1, 300]
FLOATS = [0.0, -0.0, 1.5, math.inf, 1e-45]
UNKNOWN_FIELDS = [
    b"\xc0\x3e\x07",  # 1000: a varint
    b"\xca\x3e\x02\xff\x00",  # 1001: bytes
    b"\xd5\x3e1234",  # 1002: 32 bits
    b"\xd9\x3e12345678",  # 1003: 64 bits
    b"\xe3\x3e\x08\x01\xe4\x3e",  # 1004: a group
]
DATA_FIELDS = {"dims", "data_type", "raw_data", "external_data", "data_location"}
BITS = {
    "INT2": 2,
    "UINT2": 2,
    "INT4": 4,
    "UINT4": 4,
    "FLOAT4E2M1": 4,
    "FLOAT6E2M3": 6,
    "FLOAT6E3M2": 6,
}


class Generator:
    def __init__(self, seed):
        self.rng = random.Random(seed)

    def scalar(self, field):
        if field.enum_type:
            return self.rng.choice(field.enum_type.values).number
        if field.type == FieldDescriptor.TYPE_STRING:
            return self.rng.choice(NAMES)
        if field.type == FieldDescriptor.TYPE_BYTES:
            return self.rng.randbytes(self.rng.randrange(3))
        return self.rng.choice(FLOATS if field.type == FieldDescriptor.TYPE_FLOAT else INTEGERS)

    def fill(self, message, depth):
        message.SetInParent()
        for field in message.DESCRIPTOR.fields:
            is_data = field.name in DATA_FIELDS or field.name.endswith("_data")
            if isinstance(message, onnx.TensorProto) and is_data:
                continue
            if self.rng.random() < (0.75 - 0.07 * depth if field.message_type else 0.6):
                self.fill_field(message, field, depth + 1)
        if self.rng.random() < 0.15:
            message.MergeFromString(self.rng.choice(UNKNOWN_FIELDS))
        self.repair(message)

    def fill_field(self, message, field, depth):
        target = getattr(message, field.name)
        if not field.is_repeated:
            if field.message_type:
                self.fill(target, depth)
            else:
                setattr(message, field.name, self.scalar(field))
            return
        for _ in range(self.rng.randint(1, 4 if depth < 3 else 1)):
            if field.message_type:
                self.fill(target.add(), depth)
            else:
                target.append(self.scalar(field))

    def repair(self, message):
        """Restores the few rules that loading insists on."""
        if isinstance(message, onnx.TensorProto):
            self.set_data(message, [self.rng.randrange(4) for _ in range(self.rng.randrange(3))])
        elif isinstance(message, onnx.SparseTensorProto):
            count = self.rng.randrange(3)
            message.dims[:] = [4, 5]
            self.set_data(message.values, [count])
            self.set_data(message.indices, [count], onnx.TensorProto.INT64)
        elif isinstance(message, onnx.GraphProto):
            tensors = [*message.initializer, *(s.values for s in message.sparse_initializer)]
            names = self.rng.sample([*"abcdefgh"], len(tensors))
            for tensor, name in zip(tensors, names, strict=True):
                tensor.name = name

    def set_data(self, tensor, dims, dtype=None):
        for field, _ in tensor.ListFields():
            if field.name in DATA_FIELDS or field.name.endswith("_data"):
                tensor.ClearField(field.name)
        tensor.data_type = dtype or self.rng.choice(onnx.TensorProto.DataType.values()[1:])
        tensor.dims[:] = dims
        if self.rng.random() < 0.2:
            tensor.data_location = onnx.TensorProto.DEFAULT
        count = math.prod(dims)
        name = onnx.TensorProto.DataType.Name(tensor.data_type)
        if name == "STRING":
            tensor.string_data.extend(self.rng.randbytes(2) for _ in range(count))
            return
        bits = BITS.get(name) or onnx.helper.tensor_dtype_to_np_dtype(tensor.data_type).itemsize * 8
        size = math.ceil(count * bits / 8)
        if self.rng.random() < 0.5:
            tensor.raw_data = self.rng.randbytes(size)
            return
        entries = size if bits in (2, 4) else count * (2 if "COMPLEX" in name else 1)
        typed = getattr(tensor, onnx.helper.tensor_dtype_to_field(tensor.data_type))
        typed.extend(self.rng.randrange(64) for _ in range(entries))


def random_model(seed):
    model = onnx.ModelProto()
    generator = Generator(seed)
    generator.fill(model, 0)
    if not model.HasField("graph"):
        generator.fill(model.graph, 1)
    if not model.opset_import:
        model.opset_import.add()
    return model

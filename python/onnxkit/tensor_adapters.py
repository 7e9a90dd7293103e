"""Tensors over those of other frameworks. A framework is imported only when it is used."""

from __future__ import annotations

import functools
from typing import TYPE_CHECKING

from onnxkit._elements import Array
from onnxkit._enums import DataType
from onnxkit._tensors import Tensor

if TYPE_CHECKING:
    import torch

__all__ = ["TorchTensor", "from_torch_dtype", "to_torch_dtype"]


@functools.cache
def _torch_dtypes() -> dict[DataType, torch.dtype]:
    import torch  # noqa: PLC0415

    # PyTorch names its types as NumPy and ml_dtypes do. Its 4-bit integers have no settled layout.
    others = (DataType.UNDEFINED, DataType.STRING, DataType.INT4, DataType.UINT4)
    names = {dtype: dtype.numpy().name for dtype in DataType if dtype not in others}
    return {dtype: getattr(torch, name) for dtype, name in names.items() if hasattr(torch, name)}


def from_torch_dtype(dtype: torch.dtype) -> DataType:
    """The ONNX type for one of PyTorch's. Raises TypeError if there is none."""
    for own, theirs in _torch_dtypes().items():
        if theirs == dtype:
            return own
    raise TypeError(f"ONNX has no type for {dtype}")


def to_torch_dtype(dtype: DataType) -> torch.dtype:
    """PyTorch's type for one of ONNX's. Raises TypeError if there is none."""
    if dtype not in _torch_dtypes():
        raise TypeError(f"the installed PyTorch has no type for {dtype}")
    return _torch_dtypes()[dtype]


class TorchTensor(Tensor["torch.Tensor"]):
    """A tensor over one of PyTorch's, which may be on any device, or be a fake or a meta tensor."""

    def __init__(
        self, tensor: torch.Tensor, name: str | None = None, doc_string: str | None = None
    ) -> None:
        super().__init__(tensor, from_torch_dtype(tensor.dtype), name=name, doc_string=doc_string)

    def numpy(self) -> Array:
        """The elements, without a copy if they are on the CPU. Raises TypeError if it has none."""
        import torch  # noqa: PLC0415
        from torch._subclasses import fake_tensor  # noqa: PLC0415

        if self.raw.is_meta or isinstance(self.raw, fake_tensor.FakeTensor):
            raise TypeError(
                f"tensor {self.name!r} is a FakeTensor or a meta tensor, so it has no data; "
                "replace it with a real one, or save the model without it"
            )
        dtype = self.dtype.numpy()
        with fake_tensor.unset_fake_temporarily():
            tensor = self.raw.detach()
            if dtype.type.__module__ != "numpy":
                tensor = tensor.resolve_neg().view(
                    torch.uint8 if dtype.itemsize == 1 else torch.int16
                )
            array: Array = tensor.numpy(force=True)
        return array.view(dtype)

"""What `onnxkit.convenience` exports, under the path from which onnxscript imports it."""

from onnxkit._convenience._attributes import (
    SupportedAttrTypes,
    convert_attribute,
    convert_attributes,
)
from onnxkit._convenience._edits import (
    rename_values,
    replace_all_uses_with,
    replace_nodes_and_values,
)
from onnxkit._convenience._queries import create_value_mapping, get_const_tensor

__all__ = [
    "SupportedAttrTypes",
    "convert_attribute",
    "convert_attributes",
    "create_value_mapping",
    "get_const_tensor",
    "rename_values",
    "replace_all_uses_with",
    "replace_nodes_and_values",
]

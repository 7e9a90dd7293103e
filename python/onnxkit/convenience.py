"""Helpers for building, querying and editing graphs."""

from onnxkit._convenience import (
    convert_attribute,
    convert_attributes,
    create_value_mapping,
    get_const_tensor,
    rename_values,
    replace_all_uses_with,
    replace_nodes_and_values,
)
from onnxkit._convenience._extractor import extract

__all__ = [
    "convert_attribute",
    "convert_attributes",
    "create_value_mapping",
    "extract",
    "get_const_tensor",
    "rename_values",
    "replace_all_uses_with",
    "replace_nodes_and_values",
]

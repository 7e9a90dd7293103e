"""The built-in passes. Each does what the one of that name in onnx_ir does."""

from onnxkit.passes.common.clear_metadata_and_docstring import ClearMetadataAndDocStringPass
from onnxkit.passes.common.common_subexpression_elimination import (
    CommonSubexpressionEliminationPass,
)
from onnxkit.passes.common.constant_manipulation import (
    AddInitializersToInputsPass,
    LiftConstantsToInitializersPass,
    LiftSubgraphInitializersToMainGraphPass,
    RemoveInitializersFromInputsPass,
)
from onnxkit.passes.common.default_attributes import AddDefaultAttributesPass
from onnxkit.passes.common.identity_elimination import IdentityEliminationPass
from onnxkit.passes.common.initializer_deduplication import (
    DeduplicateHashedInitializersPass,
    DeduplicateInitializersPass,
)
from onnxkit.passes.common.inliner import InlinePass
from onnxkit.passes.common.naming import NameFixPass
from onnxkit.passes.common.onnx_checker import CheckerPass
from onnxkit.passes.common.output_fix import OutputFixPass
from onnxkit.passes.common.shape_inference import ShapeInferencePass
from onnxkit.passes.common.topological_sort import TopologicalSortPass
from onnxkit.passes.common.unused_removal import (
    RemoveUnusedFunctionsPass,
    RemoveUnusedNodesPass,
    RemoveUnusedOpsetsPass,
)

__all__ = [
    "AddDefaultAttributesPass",
    "AddInitializersToInputsPass",
    "CheckerPass",
    "ClearMetadataAndDocStringPass",
    "CommonSubexpressionEliminationPass",
    "DeduplicateHashedInitializersPass",
    "DeduplicateInitializersPass",
    "IdentityEliminationPass",
    "InlinePass",
    "LiftConstantsToInitializersPass",
    "LiftSubgraphInitializersToMainGraphPass",
    "NameFixPass",
    "OutputFixPass",
    "RemoveInitializersFromInputsPass",
    "RemoveUnusedFunctionsPass",
    "RemoveUnusedNodesPass",
    "RemoveUnusedOpsetsPass",
    "ShapeInferencePass",
    "TopologicalSortPass",
]

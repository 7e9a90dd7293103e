#pragma once

#include <cstddef>
#include <cstdint>

/// Bounds on input, set well above what real models need. Passing one throws LimitError, unless its
/// comment says otherwise. docs/limits.md lists them all.
namespace onnxkit::limits {

/// Graphs inside graphs, types inside types, sequences inside sequences, and calls inside
/// functions. These are the only things that the library follows by recursion.
inline constexpr size_t kMaxNesting = 128;

/// The largest message that protobuf, and so every other ONNX tool, can read.
inline constexpr uint64_t kMaxMessageBytes = (uint64_t{1} << 31) - 1;

/// Messages inside messages, in JSON and textproto. It is room for graphs at their limit, which
/// take three messages each, around types at theirs.
inline constexpr size_t kMaxMessageDepth = 6 * kMaxNesting;

/// Bytes of a safetensors header. The safetensors package reads no longer one.
inline constexpr uint64_t kMaxSafetensorsHeader = 100'000'000;

/// Bytes of a .npy header. Past it comes a FormatError.
inline constexpr size_t kMaxNpyHeader = 65'535;

/// Elements in one tensor. It leaves room to count their bits in 64 bits.
inline constexpr uint64_t kMaxTensorElements = uint64_t{1} << 56;

/// Nodes that inlining may add to a model: at most the first, and at most the second for each node
/// that it stores, with the third besides. A node with many edges or much data counts as several.
inline constexpr uint64_t kMaxInlinedNodes = 2'000'000;
inline constexpr uint64_t kMaxInlinedPerNode = 256;
inline constexpr uint64_t kMaxSpareInlinedNodes = 50'000;

/// Symbols and operations in one dimension expression. A larger one is unknown.
inline constexpr size_t kMaxExpressionSize = 256;

/// Dimensions of a shape that inference follows. A longer shape is unknown.
inline constexpr size_t kMaxInferredRank = 64;

/// Elements of a constant that inference reads, such as the sizes of a Split. A longer one is
/// unknown, and a node that asks an input for more dimensions than this is in conflict.
inline constexpr size_t kMaxInferredList = 65'536;

/// Elements of a tensor, and items of a sequence, that inference follows one by one.
inline constexpr size_t kMaxTrackedElements = 128;

/// Nodes that inference may visit again, in calls of functions and in trial runs of loops. Past it,
/// their shapes are unknown. A node with many edges, or deep in loops, counts as several.
inline constexpr uint64_t kMaxRepeatedInferences = 1'000'000;

/// Bytes that computing one constant node may hold, and steps (a multiplication and an addition,
/// say) that it may take. Past either, the node stays.
inline constexpr uint64_t kMaxKernelBytes = uint64_t{1} << 31;
inline constexpr uint64_t kMaxKernelSteps = uint64_t{1} << 30;

/// Bytes of strings that a constant node may give, and of a sparse tensor that it may read, at
/// eight for each element. A few bytes of a model can stand for either. Past it, the node stays.
inline constexpr uint64_t kMaxImpliedBytes = uint64_t{1} << 26;

/// Bytes that a fold may hold, within kMaxKernelBytes: this many for each byte of the model's
/// weights and of its limit on growth, and these besides. Kernels widen numbers to 64 bits.
inline constexpr uint64_t kMaxFoldBytesPerByte = 32;
inline constexpr uint64_t kMaxSpareFoldBytes = uint64_t{1} << 28;

/// Bytes that rewriting one model may read from constants or compute, with the steps of its folds:
/// this many for each byte of its weights and of its limit on growth, and these besides. Past it,
/// only small constants are handled.
inline constexpr uint64_t kMaxWorkPerByte = 64;
inline constexpr uint64_t kMaxSpareWork = uint64_t{1} << 30;

/// Rewrites in one model: this many for each of its nodes, and these besides. Only rules that undo
/// each other come near it. Past it, rewriting stops with the model as it then is.
inline constexpr uint64_t kMaxRewritesPerNode = 64;
inline constexpr uint64_t kMaxSpareRewrites = 200'000;

/// Iterations of one loop that are unrolled, nodes that this may copy with those of its inner
/// loops, and nodes that it may copy in a whole model. Past them, a loop stays.
inline constexpr int64_t kMaxUnrolledTrips = 256;
inline constexpr size_t kMaxUnrolledNodes = 10'000;
inline constexpr size_t kMaxUnrolledNodesInAll = 50'000;

/// Nodes that are run in one model to see whether unrolling pays, and elements of a tensor that
/// is computed for that. Past the first, loops stay; past the second, a node is taken to stay.
inline constexpr size_t kMaxForecastNodes = 500'000;
inline constexpr int64_t kMaxForecastElements = 4096;

/// Edits and tensors that one reader of a sequence follows back, unless they go with it. Past it,
/// the sequence stays.
inline constexpr size_t kMaxSequenceSteps = 1024;

/// Elements that quantizing may fill in for a model's sparse tensors: this many for each that they
/// store, and these besides. Past it comes a QuantizeError.
inline constexpr uint64_t kMaxDensePerElement = 1024;
inline constexpr uint64_t kMaxSpareDenseElements = uint64_t{1} << 24;

/// Positions that the layers of a quantized model may list, as for a Resize, and factors that one
/// ReduceProd is written out as. Past either comes a QuantizeError.
inline constexpr uint64_t kMaxListedPositions = uint64_t{1} << 22;
inline constexpr int64_t kMaxProductFactors = 64;

/// Nodes that are walked in the search for repairs that change a batch. Past it, the search stops.
inline constexpr size_t kMaxBatchSearchNodes = 500'000;

/// Bytes of a constant, and of a sparse one, that a change of the batch reads to see whether it is
/// the same for each sample. Past them, the constant is not repeated, so the change may be refused.
inline constexpr uint64_t kMaxComparedBytes = uint64_t{1} << 26;
inline constexpr uint64_t kMaxComparedSparseBytes = uint64_t{1} << 20;

/// Bytes that arrays may take in memory: this many for each byte of their .npy or .npz file, or of
/// a .pb sequence's data files, and these besides. They also bound NumPy's padding of strings.
inline constexpr uint64_t kMaxArrayBytesPerByte = 64;
inline constexpr uint64_t kMaxSpareArrayBytes = uint64_t{1} << 28;

/// Bytes of the inputs that are made up for one run.
inline constexpr uint64_t kMaxGeneratedBytes = uint64_t{1} << 31;

/// Nodes that are inferred in the search for sizes that a model runs at, and open sizes that are
/// searched among. Past either, the best sizes so far are taken.
inline constexpr uint64_t kMaxSizeSearchSteps = 2'000'000;
inline constexpr size_t kMaxSearchedSizes = 256;

/// Runs of one subject that a benchmark times. One that goes by duration stops there.
inline constexpr size_t kMaxTimedRuns = 10'000'000;

}  // namespace onnxkit::limits

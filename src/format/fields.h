#pragma once

#include <cstdint>

// The field numbers of onnx.proto and onnx-data.proto, one namespace for each message.

// clang-format off
namespace onnxkit::field {

namespace model {
inline constexpr uint32_t kIrVersion = 1, kProducerName = 2, kProducerVersion = 3, kDomain = 4,
    kModelVersion = 5, kDocString = 6, kGraph = 7, kOpsetImport = 8, kMetadataProps = 14,
    kTrainingInfo = 20, kFunctions = 25, kConfiguration = 26;
}
namespace opset { inline constexpr uint32_t kDomain = 1, kVersion = 2; }
namespace entry { inline constexpr uint32_t kKey = 1, kValue = 2; }
namespace training {
inline constexpr uint32_t kInitialization = 1, kAlgorithm = 2, kInitializationBinding = 3,
    kUpdateBinding = 4;
}
namespace function {
inline constexpr uint32_t kName = 1, kInput = 4, kOutput = 5, kAttribute = 6, kNode = 7,
    kDocString = 8, kOpsetImport = 9, kDomain = 10, kAttributeProto = 11, kValueInfo = 12,
    kOverload = 13, kMetadataProps = 14;
}
namespace graph {
inline constexpr uint32_t kNode = 1, kName = 2, kInitializer = 5, kDocString = 10, kInput = 11,
    kOutput = 12, kValueInfo = 13, kQuantizationAnnotation = 14, kSparseInitializer = 15,
    kMetadataProps = 16;
}
namespace annotation { inline constexpr uint32_t kTensorName = 1, kParameterTensorNames = 2; }
namespace node {
inline constexpr uint32_t kInput = 1, kOutput = 2, kName = 3, kOpType = 4, kAttribute = 5,
    kDocString = 6, kDomain = 7, kOverload = 8, kMetadataProps = 9, kDeviceConfigurations = 10;
}
namespace attr {
inline constexpr uint32_t kName = 1, kFloat = 2, kInt = 3, kString = 4, kTensor = 5, kGraph = 6,
    kFloats = 7, kInts = 8, kStrings = 9, kTensors = 10, kGraphs = 11, kDocString = 13,
    kTypeProto = 14, kTypeProtos = 15, kType = 20, kRefAttrName = 21, kSparseTensor = 22,
    kSparseTensors = 23;
}
namespace value_info {
inline constexpr uint32_t kName = 1, kType = 2, kDocString = 3, kMetadataProps = 4;
}
namespace type {
inline constexpr uint32_t kTensor = 1, kSequence = 4, kMap = 5, kDenotation = 6, kOpaque = 7,
    kSparseTensor = 8, kOptional = 9;
}
/// TypeProto.Tensor and TypeProto.SparseTensor.
namespace tensor_type { inline constexpr uint32_t kElemType = 1, kShape = 2; }
/// TypeProto.Sequence and TypeProto.Optional.
namespace container_type { inline constexpr uint32_t kElemType = 1; }
namespace map_type { inline constexpr uint32_t kKeyType = 1, kValueType = 2; }
namespace opaque_type { inline constexpr uint32_t kDomain = 1, kName = 2; }
namespace shape { inline constexpr uint32_t kDim = 1; }
namespace dim { inline constexpr uint32_t kValue = 1, kParam = 2, kDenotation = 3; }
namespace tensor {
inline constexpr uint32_t kDims = 1, kDataType = 2, kSegment = 3, kFloatData = 4, kInt32Data = 5,
    kStringData = 6, kInt64Data = 7, kName = 8, kRawData = 9, kDoubleData = 10, kUint64Data = 11,
    kDocString = 12, kExternalData = 13, kDataLocation = 14, kMetadataProps = 16;
/// The value of kDataLocation that means a data file.
inline constexpr int64_t kExternalLocation = 1;
}
namespace sparse_tensor { inline constexpr uint32_t kValues = 1, kIndices = 2, kDims = 3; }
namespace device_configuration {
inline constexpr uint32_t kName = 1, kNumDevices = 2, kDevice = 3;
}
namespace node_device {
inline constexpr uint32_t kConfigurationId = 1, kShardingSpec = 2, kPipelineStage = 3;
}
namespace sharding {
inline constexpr uint32_t kTensorName = 1, kDevice = 2, kDeviceGroups = 3, kShardedDim = 4;
}
namespace device_group { inline constexpr uint32_t kKey = 1, kValue = 2; }
namespace sharded_dim { inline constexpr uint32_t kAxis = 1, kSimpleSharding = 2; }
namespace simple_sharding { inline constexpr uint32_t kDimValue = 1, kDimParam = 2, kNumShards = 3; }
/// SequenceProto and OptionalProto.
namespace sequence {
inline constexpr uint32_t kName = 1, kElemType = 2, kTensors = 3, kSparseTensors = 4,
    kSequences = 5, kMaps = 6, kOptionals = 7;
}
namespace map {
inline constexpr uint32_t kName = 1, kKeyType = 2, kKeys = 3, kStringKeys = 4, kValues = 5;
}

}  // namespace onnxkit::field
// clang-format on

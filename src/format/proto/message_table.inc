// Written by tools/make_message_table.py. Do not edit.

constexpr Field kModelProtoFields[] = {
    {"ir_version", "irVersion", 1, kInt64, kSingle, 0},
    {"producer_name", "producerName", 2, kString, kSingle, 0},
    {"producer_version", "producerVersion", 3, kString, kSingle, 0},
    {"domain", "domain", 4, kString, kSingle, 0},
    {"model_version", "modelVersion", 5, kInt64, kSingle, 0},
    {"doc_string", "docString", 6, kString, kSingle, 0},
    {"graph", "graph", 7, kMessage, kSingle, 3},
    {"opset_import", "opsetImport", 8, kMessage, kRepeated, 2},
    {"metadata_props", "metadataProps", 14, kMessage, kRepeated, 4},
    {"training_info", "trainingInfo", 20, kMessage, kRepeated, 5},
    {"functions", "functions", 25, kMessage, kRepeated, 6},
    {"configuration", "configuration", 26, kMessage, kRepeated, 7},
};
constexpr Field kSequenceProtoFields[] = {
    {"name", "name", 1, kString, kSingle, 0},
    {"elem_type", "elemType", 2, kInt32, kSingle, 0},
    {"tensor_values", "tensorValues", 3, kMessage, kRepeated, 8},
    {"sparse_tensor_values", "sparseTensorValues", 4, kMessage, kRepeated, 9},
    {"sequence_values", "sequenceValues", 5, kMessage, kRepeated, 1},
    {"map_values", "mapValues", 6, kMessage, kRepeated, 10},
    {"optional_values", "optionalValues", 7, kMessage, kRepeated, 11},
};
constexpr Field kOperatorSetIdProtoFields[] = {
    {"domain", "domain", 1, kString, kSingle, 0},
    {"version", "version", 2, kInt64, kSingle, 0},
};
constexpr Field kGraphProtoFields[] = {
    {"node", "node", 1, kMessage, kRepeated, 12},
    {"name", "name", 2, kString, kSingle, 0},
    {"initializer", "initializer", 5, kMessage, kRepeated, 8},
    {"doc_string", "docString", 10, kString, kSingle, 0},
    {"input", "input", 11, kMessage, kRepeated, 13},
    {"output", "output", 12, kMessage, kRepeated, 13},
    {"value_info", "valueInfo", 13, kMessage, kRepeated, 13},
    {"quantization_annotation", "quantizationAnnotation", 14, kMessage, kRepeated, 14},
    {"sparse_initializer", "sparseInitializer", 15, kMessage, kRepeated, 9},
    {"metadata_props", "metadataProps", 16, kMessage, kRepeated, 4},
};
constexpr Field kStringStringEntryProtoFields[] = {
    {"key", "key", 1, kString, kSingle, 0},
    {"value", "value", 2, kString, kSingle, 0},
};
constexpr Field kTrainingInfoProtoFields[] = {
    {"initialization", "initialization", 1, kMessage, kSingle, 3},
    {"algorithm", "algorithm", 2, kMessage, kSingle, 3},
    {"initialization_binding", "initializationBinding", 3, kMessage, kRepeated, 4},
    {"update_binding", "updateBinding", 4, kMessage, kRepeated, 4},
};
constexpr Field kFunctionProtoFields[] = {
    {"name", "name", 1, kString, kSingle, 0},
    {"input", "input", 4, kString, kRepeated, 0},
    {"output", "output", 5, kString, kRepeated, 0},
    {"attribute", "attribute", 6, kString, kRepeated, 0},
    {"node", "node", 7, kMessage, kRepeated, 12},
    {"doc_string", "docString", 8, kString, kSingle, 0},
    {"opset_import", "opsetImport", 9, kMessage, kRepeated, 2},
    {"domain", "domain", 10, kString, kSingle, 0},
    {"attribute_proto", "attributeProto", 11, kMessage, kRepeated, 15},
    {"value_info", "valueInfo", 12, kMessage, kRepeated, 13},
    {"overload", "overload", 13, kString, kSingle, 0},
    {"metadata_props", "metadataProps", 14, kMessage, kRepeated, 4},
};
constexpr Field kDeviceConfigurationProtoFields[] = {
    {"name", "name", 1, kString, kSingle, 0},
    {"num_devices", "numDevices", 2, kInt32, kSingle, 0},
    {"device", "device", 3, kString, kRepeated, 0},
};
constexpr Field kTensorProtoFields[] = {
    {"dims", "dims", 1, kInt64, kRepeated, 0},
    {"data_type", "dataType", 2, kInt32, kSingle, 0},
    {"segment", "segment", 3, kMessage, kSingle, 16},
    {"float_data", "floatData", 4, kFloat, kPacked, 0},
    {"int32_data", "int32Data", 5, kInt32, kPacked, 0},
    {"string_data", "stringData", 6, kBytes, kRepeated, 0},
    {"int64_data", "int64Data", 7, kInt64, kPacked, 0},
    {"name", "name", 8, kString, kSingle, 0},
    {"raw_data", "rawData", 9, kBytes, kSingle, 0},
    {"double_data", "doubleData", 10, kDouble, kPacked, 0},
    {"uint64_data", "uint64Data", 11, kUint64, kPacked, 0},
    {"doc_string", "docString", 12, kString, kSingle, 0},
    {"external_data", "externalData", 13, kMessage, kRepeated, 4},
    {"data_location", "dataLocation", 14, kEnum, kSingle, 0},
    {"metadata_props", "metadataProps", 16, kMessage, kRepeated, 4},
};
constexpr Field kSparseTensorProtoFields[] = {
    {"values", "values", 1, kMessage, kSingle, 8},
    {"indices", "indices", 2, kMessage, kSingle, 8},
    {"dims", "dims", 3, kInt64, kRepeated, 0},
};
constexpr Field kMapProtoFields[] = {
    {"name", "name", 1, kString, kSingle, 0},
    {"key_type", "keyType", 2, kInt32, kSingle, 0},
    {"keys", "keys", 3, kInt64, kRepeated, 0},
    {"string_keys", "stringKeys", 4, kBytes, kRepeated, 0},
    {"values", "values", 5, kMessage, kSingle, 1},
};
constexpr Field kOptionalProtoFields[] = {
    {"name", "name", 1, kString, kSingle, 0},
    {"elem_type", "elemType", 2, kInt32, kSingle, 0},
    {"tensor_value", "tensorValue", 3, kMessage, kSingle, 8},
    {"sparse_tensor_value", "sparseTensorValue", 4, kMessage, kSingle, 9},
    {"sequence_value", "sequenceValue", 5, kMessage, kSingle, 1},
    {"map_value", "mapValue", 6, kMessage, kSingle, 10},
    {"optional_value", "optionalValue", 7, kMessage, kSingle, 11},
};
constexpr Field kNodeProtoFields[] = {
    {"input", "input", 1, kString, kRepeated, 0},
    {"output", "output", 2, kString, kRepeated, 0},
    {"name", "name", 3, kString, kSingle, 0},
    {"op_type", "opType", 4, kString, kSingle, 0},
    {"attribute", "attribute", 5, kMessage, kRepeated, 15},
    {"doc_string", "docString", 6, kString, kSingle, 0},
    {"domain", "domain", 7, kString, kSingle, 0},
    {"overload", "overload", 8, kString, kSingle, 0},
    {"metadata_props", "metadataProps", 9, kMessage, kRepeated, 4},
    {"device_configurations", "deviceConfigurations", 10, kMessage, kRepeated, 17},
};
constexpr Field kValueInfoProtoFields[] = {
    {"name", "name", 1, kString, kSingle, 0},
    {"type", "type", 2, kMessage, kSingle, 18},
    {"doc_string", "docString", 3, kString, kSingle, 0},
    {"metadata_props", "metadataProps", 4, kMessage, kRepeated, 4},
};
constexpr Field kTensorAnnotationFields[] = {
    {"tensor_name", "tensorName", 1, kString, kSingle, 0},
    {"quant_parameter_tensor_names", "quantParameterTensorNames", 2, kMessage, kRepeated, 4},
};
constexpr Field kAttributeProtoFields[] = {
    {"name", "name", 1, kString, kSingle, 0},
    {"f", "f", 2, kFloat, kSingle, 0},
    {"i", "i", 3, kInt64, kSingle, 0},
    {"s", "s", 4, kBytes, kSingle, 0},
    {"t", "t", 5, kMessage, kSingle, 8},
    {"g", "g", 6, kMessage, kSingle, 3},
    {"floats", "floats", 7, kFloat, kRepeated, 0},
    {"ints", "ints", 8, kInt64, kRepeated, 0},
    {"strings", "strings", 9, kBytes, kRepeated, 0},
    {"tensors", "tensors", 10, kMessage, kRepeated, 8},
    {"graphs", "graphs", 11, kMessage, kRepeated, 3},
    {"doc_string", "docString", 13, kString, kSingle, 0},
    {"tp", "tp", 14, kMessage, kSingle, 18},
    {"type_protos", "typeProtos", 15, kMessage, kRepeated, 18},
    {"type", "type", 20, kEnum, kSingle, 1},
    {"ref_attr_name", "refAttrName", 21, kString, kSingle, 0},
    {"sparse_tensor", "sparseTensor", 22, kMessage, kSingle, 9},
    {"sparse_tensors", "sparseTensors", 23, kMessage, kRepeated, 9},
};
constexpr Field kTensorProtoSegmentFields[] = {
    {"begin", "begin", 1, kInt64, kSingle, 0},
    {"end", "end", 2, kInt64, kSingle, 0},
};
constexpr Field kNodeDeviceConfigurationProtoFields[] = {
    {"configuration_id", "configurationId", 1, kString, kSingle, 0},
    {"sharding_spec", "shardingSpec", 2, kMessage, kRepeated, 19},
    {"pipeline_stage", "pipelineStage", 3, kInt32, kSingle, 0},
};
constexpr Field kTypeProtoFields[] = {
    {"tensor_type", "tensorType", 1, kMessage, kOneOf, 20},
    {"sequence_type", "sequenceType", 4, kMessage, kOneOf, 21},
    {"map_type", "mapType", 5, kMessage, kOneOf, 22},
    {"denotation", "denotation", 6, kString, kSingle, 0},
    {"opaque_type", "opaqueType", 7, kMessage, kOneOf, 25},
    {"sparse_tensor_type", "sparseTensorType", 8, kMessage, kOneOf, 24},
    {"optional_type", "optionalType", 9, kMessage, kOneOf, 23},
};
constexpr Field kShardingSpecProtoFields[] = {
    {"tensor_name", "tensorName", 1, kString, kSingle, 0},
    {"device", "device", 2, kInt64, kRepeated, 0},
    {"index_to_device_group_map", "indexToDeviceGroupMap", 3, kMessage, kRepeated, 26},
    {"sharded_dim", "shardedDim", 4, kMessage, kRepeated, 27},
};
constexpr Field kTypeProtoTensorFields[] = {
    {"elem_type", "elemType", 1, kInt32, kSingle, 0},
    {"shape", "shape", 2, kMessage, kSingle, 28},
};
constexpr Field kTypeProtoSequenceFields[] = {
    {"elem_type", "elemType", 1, kMessage, kSingle, 18},
};
constexpr Field kTypeProtoMapFields[] = {
    {"key_type", "keyType", 1, kInt32, kSingle, 0},
    {"value_type", "valueType", 2, kMessage, kSingle, 18},
};
constexpr Field kTypeProtoOptionalFields[] = {
    {"elem_type", "elemType", 1, kMessage, kSingle, 18},
};
constexpr Field kTypeProtoSparseTensorFields[] = {
    {"elem_type", "elemType", 1, kInt32, kSingle, 0},
    {"shape", "shape", 2, kMessage, kSingle, 28},
};
constexpr Field kTypeProtoOpaqueFields[] = {
    {"domain", "domain", 1, kString, kSingle, 0},
    {"name", "name", 2, kString, kSingle, 0},
};
constexpr Field kIntIntListEntryProtoFields[] = {
    {"key", "key", 1, kInt64, kSingle, 0},
    {"value", "value", 2, kInt64, kRepeated, 0},
};
constexpr Field kShardedDimProtoFields[] = {
    {"axis", "axis", 1, kInt64, kSingle, 0},
    {"simple_sharding", "simpleSharding", 2, kMessage, kRepeated, 29},
};
constexpr Field kTensorShapeProtoFields[] = {
    {"dim", "dim", 1, kMessage, kRepeated, 30},
};
constexpr Field kSimpleShardedDimProtoFields[] = {
    {"dim_value", "dimValue", 1, kInt64, kOneOf, 0},
    {"dim_param", "dimParam", 2, kString, kOneOf, 0},
    {"num_shards", "numShards", 3, kInt64, kSingle, 0},
};
constexpr Field kTensorShapeProtoDimensionFields[] = {
    {"dim_value", "dimValue", 1, kInt64, kOneOf, 0},
    {"dim_param", "dimParam", 2, kString, kOneOf, 0},
    {"denotation", "denotation", 3, kString, kSingle, 0},
};

constexpr MessageType kMessageTypes[] = {
    {"ModelProto", kModelProtoFields},
    {"SequenceProto", kSequenceProtoFields},
    {"OperatorSetIdProto", kOperatorSetIdProtoFields},
    {"GraphProto", kGraphProtoFields},
    {"StringStringEntryProto", kStringStringEntryProtoFields},
    {"TrainingInfoProto", kTrainingInfoProtoFields},
    {"FunctionProto", kFunctionProtoFields},
    {"DeviceConfigurationProto", kDeviceConfigurationProtoFields},
    {"TensorProto", kTensorProtoFields},
    {"SparseTensorProto", kSparseTensorProtoFields},
    {"MapProto", kMapProtoFields},
    {"OptionalProto", kOptionalProtoFields},
    {"NodeProto", kNodeProtoFields},
    {"ValueInfoProto", kValueInfoProtoFields},
    {"TensorAnnotation", kTensorAnnotationFields},
    {"AttributeProto", kAttributeProtoFields},
    {"TensorProto.Segment", kTensorProtoSegmentFields},
    {"NodeDeviceConfigurationProto", kNodeDeviceConfigurationProtoFields},
    {"TypeProto", kTypeProtoFields},
    {"ShardingSpecProto", kShardingSpecProtoFields},
    {"TypeProto.Tensor", kTypeProtoTensorFields},
    {"TypeProto.Sequence", kTypeProtoSequenceFields},
    {"TypeProto.Map", kTypeProtoMapFields},
    {"TypeProto.Optional", kTypeProtoOptionalFields},
    {"TypeProto.SparseTensor", kTypeProtoSparseTensorFields},
    {"TypeProto.Opaque", kTypeProtoOpaqueFields},
    {"IntIntListEntryProto", kIntIntListEntryProtoFields},
    {"ShardedDimProto", kShardedDimProtoFields},
    {"TensorShapeProto", kTensorShapeProtoFields},
    {"SimpleShardedDimProto", kSimpleShardedDimProtoFields},
    {"TensorShapeProto.Dimension", kTensorShapeProtoDimensionFields},
};

constexpr EnumValue kTensorProtoDataLocationEnumValues[] = {
    {"DEFAULT", 0},
    {"EXTERNAL", 1},
};
constexpr EnumValue kAttributeProtoAttributeTypeEnumValues[] = {
    {"UNDEFINED", 0},
    {"FLOAT", 1},
    {"INT", 2},
    {"STRING", 3},
    {"TENSOR", 4},
    {"GRAPH", 5},
    {"SPARSE_TENSOR", 11},
    {"TYPE_PROTO", 13},
    {"FLOATS", 6},
    {"INTS", 7},
    {"STRINGS", 8},
    {"TENSORS", 9},
    {"GRAPHS", 10},
    {"SPARSE_TENSORS", 12},
    {"TYPE_PROTOS", 14},
};

constexpr EnumType kEnumTypes[] = {
    {"TensorProto.DataLocation", kTensorProtoDataLocationEnumValues},
    {"AttributeProto.AttributeType", kAttributeProtoAttributeTypeEnumValues},
};

#include "format/decode/decode.h"
#include "format/fields.h"

namespace onnxkit::decoding {
namespace {

TrainingInfo read_training_info(std::string_view bytes, DecodeContext& context) {
  namespace f = field::training;
  TrainingInfo result;
  SingleMessage initialization;
  SingleMessage algorithm;
  WireReader in(bytes);
  while (in.next()) {
    switch (in.key()) {
      case bytes_key(f::kInitialization):
        initialization.add(in.bytes());
        break;
      case bytes_key(f::kAlgorithm):
        algorithm.add(in.bytes());
        break;
      case bytes_key(f::kInitializationBinding):
        result.initialization_binding.append(read_entry(in.bytes()));
        break;
      case bytes_key(f::kUpdateBinding):
        result.update_binding.append(read_entry(in.bytes()));
        break;
      default:
        in.keep();
    }
  }
  if (initialization) result.initialization = read_graph(initialization.bytes(), context, nullptr);
  if (algorithm) result.algorithm = read_graph(algorithm.bytes(), context, nullptr);
  result.residue = in.take_residue();
  return result;
}

}  // namespace

Ref<Model> read_model(std::string_view bytes, DecodeContext& context) {
  namespace f = field::model;
  Ref<Model> model = Model::create(Graph::create(), 0);
  SingleMessage graph;
  std::vector<OpsetImport> opset_imports;

  WireReader in(bytes);
  while (in.next()) {
    switch (in.key()) {
      case varint_key(f::kIrVersion):
        model->ir_version = in.integer();
        break;
      case bytes_key(f::kProducerName):
        model->producer_name = in.bytes();
        break;
      case bytes_key(f::kProducerVersion):
        model->producer_version = in.bytes();
        break;
      case bytes_key(f::kDomain):
        model->domain = in.bytes();
        break;
      case varint_key(f::kModelVersion):
        model->model_version = in.integer();
        break;
      case bytes_key(f::kGraph):
        graph.add(in.bytes());
        break;
      case bytes_key(f::kOpsetImport):
        opset_imports.push_back(read_opset_import(in.bytes()));
        break;
      case bytes_key(f::kTrainingInfo):
        model->training_info.push_back(read_training_info(in.bytes(), context));
        break;
      case bytes_key(f::kFunctions):
        model->functions.push_back(read_function(in.bytes(), context));
        break;
      case bytes_key(f::kConfiguration):
        model->device_configurations.push_back(read_device_configuration(in.bytes()));
        break;
      default:
        read_annotation(in, f::kDocString, f::kMetadataProps, *model);
    }
  }
  if (bytes.empty()) throw FormatError("it is empty");
  if (!graph) throw FormatError("it holds no graph, so it is not an ONNX model or it is truncated");

  model->set_residue(in.take_residue());
  model->set_graph(read_graph(graph.bytes(), context, nullptr));
  model->graph().opset_imports() = std::move(opset_imports);
  IrAccess::set_origin(*model, context.origin());
  return model;
}

}  // namespace onnxkit::decoding

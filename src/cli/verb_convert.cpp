#include "cli/model_files.h"
#include "cli/verb.h"

namespace onnxkit::cli {
namespace {

class Convert final : public Verb {
  void declare(Arguments& arguments) override {
    input_.declare(arguments);
    output_.declare(arguments);
  }

  Status run(const Console& console) override {
    output_.check();
    const Model& model = input_.load();
    console.summarize(report::ConvertReport{input_.file(), output_.save(model, console)});
    return Status::kDone;
  }

  ModelInput input_;
  ModelOutput output_;
};

const Registration<Convert> kConvert("convert", "Save a model in another format or layout",
                                     "onnxkit convert model.onnx out.onnx --external-data always");

}  // namespace
}  // namespace onnxkit::cli

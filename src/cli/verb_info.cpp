#include "cli/model_files.h"
#include "cli/verb.h"
#include "onnxkit/analysis/statistics.h"

namespace onnxkit::cli {
namespace {

class Info final : public Verb {
  void declare(Arguments& arguments) override {
    arguments.option("--top", "N", "How many of the largest tensors to list (default: 10)",
                     [this](const std::string& text) { top_ = parse_count(text); });
    input_.declare(arguments);
    arguments.flag("--ignore-data", input_.options().defer_external_data,
                   "Go on if a data file is missing or short");
  }

  Status run(const Console& console) override {
    const Model& model = input_.load();
    console.answer(report::ModelReport{input_.file(), model, compute_statistics(model, top_)});
    return Status::kDone;
  }

  ModelInput input_;
  size_t top_ = 10;
};

const Registration<Info> kInfo("info", "Show a model's interface, operators and weights",
                               "onnxkit info model.onnx");

}  // namespace
}  // namespace onnxkit::cli

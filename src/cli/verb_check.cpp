#include "cli/model_files.h"
#include "cli/standard_streams.h"
#include "cli/verb.h"
#include "onnxkit/analysis/check.h"
#include "report/check_report.h"

namespace onnxkit::cli {
namespace {

class Check final : public Verb {
  void declare(Arguments& arguments) override {
    arguments.flag("--no-inference", skips_inference_,
                   "Leave out the rules that need types and shapes to be inferred");
    input_.declare(arguments);
    arguments.flag("--ignore-data", ignores_data_, "Do not look for the data files");
  }

  Status run(const Console& console) override {
    // A bad data file is one problem among others. Not knowing where to look is no fault of the
    // model's.
    LoadOptions& options = input_.options();
    options.defer_external_data =
        ignores_data_ || options.data_dir || !is_standard_stream(input_.file().path);
    const Model& model = input_.load();
    const report::CheckReport result{
        input_.file(),
        check(model, {.types_and_shapes = !skips_inference_, .external_data = !ignores_data_})};
    console.answer(result);
    return count_errors(result.problems) == 0 ? Status::kDone : Status::kNo;
  }

  ModelInput input_;
  bool skips_inference_ = false;
  bool ignores_data_ = false;
};

const Registration<Check> kCheck("check", "List everything that is wrong with a model",
                                 "onnxkit check model.onnx");

}  // namespace
}  // namespace onnxkit::cli

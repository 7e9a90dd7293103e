#include "cli/model_files.h"
#include "cli/process.h"
#include "cli/verb.h"
#include "cli/verify_options.h"
#include "onnxkit/format/io.h"
#include "report/verify_report.h"

namespace onnxkit::cli {
namespace {

class Verify final : public Verb {
  void declare(Arguments& arguments) override {
    arguments.section("COMPARING");
    verification_.declare(arguments, true);
    first_.declare(arguments);
    arguments.path("OTHER", other_, "The model to compare it with");
  }

  Status run(const Console& console) override {
    const Model& first = first_.load();
    require(other_, "OTHER");
    add_mapped_input(other_);
    second_ = load(other_, first_.options());
    const Model& second = *second_;
    const report::VerifyReport summary{first_.file(),
                                       {other_, std::filesystem::file_size(other_)},
                                       runtime::verify(first, second, verification_.load(first))};
    console.answer(summary);
    warn_if_nothing_compared(summary.result);
    return summary.result.is_same ? Status::kDone : Status::kNo;
  }

  ModelInput first_;
  std::filesystem::path other_;
  Ref<Model> second_;
  VerifyArguments verification_;
};

const Registration<Verify> kVerify("verify", "Run two models, and find where their results differ",
                                   "onnxkit verify model.onnx edited.onnx");

}  // namespace
}  // namespace onnxkit::cli

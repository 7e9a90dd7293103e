#include "cli/model_files.h"
#include "cli/verb.h"
#include "cli/verify_options.h"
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
    second_ = first_.load_other(other_);
    const report::VerifyReport summary{
        first_.file(), second_.file(),
        runtime::verify(first, second_.model(), verification_.load(first))};
    console.answer(summary);
    warn_if_nothing_compared(summary.result);
    return summary.result.is_same ? Status::kDone : Status::kNo;
  }

  ModelInput first_;
  std::filesystem::path other_;
  ModelInput second_;
  VerifyArguments verification_;
};

const Registration<Verify> kVerify("verify", "Run two models, and find where their results differ",
                                   "onnxkit verify model.onnx edited.onnx");

}  // namespace
}  // namespace onnxkit::cli

#include "cli/html_output.h"
#include "cli/model_files.h"
#include "cli/verb.h"
#include "cli/verify_options.h"
#include "onnxkit/analysis/diff.h"
#include "report/diff_report.h"
#include "report/html/pages.h"

namespace onnxkit::cli {
namespace {

class Diff final : public Verb {
  void declare(Arguments& arguments) override {
    arguments.section("COMPARING");
    arguments.option(
        "--atol", "X", "Take weights as equal if no element differs by more",
        [this](const std::string& text) { options_.absolute_tolerance = parse_tolerance(text); });
    arguments.flag("--metadata", options_.count_metadata,
                   "Let doc strings and metadata count as differences");
    arguments.flag("--all", shows_all_, "List every difference in full");
    html_.declare(arguments);
    first_.declare(arguments);
    arguments.path("OTHER", other_, "The model to compare it with");
  }

  Status run(const Console& console) override {
    const Model& first = first_.load();
    second_ = first_.load_other(other_);
    html_.check(first_);
    html_.check(second_);
    const report::DiffReport summary{first_.file(), second_.file(),
                                     diff(first, second_.model(), options_), shows_all_};
    if (html_.is_given()) {
      html_.write(report::html::to_page(summary, report::html::profile_of(first),
                                        report::html::profile_of(second_.model())));
    }
    console.answer(summary);
    return summary.result.is_same ? Status::kDone : Status::kNo;
  }

  ModelInput first_;
  std::filesystem::path other_;
  ModelInput second_;
  HtmlOutput html_;
  DiffOptions options_;
  bool shows_all_ = false;
};

const Registration<Diff> kDiff("diff", "List what differs between two models, whatever the names",
                               "onnxkit diff model.onnx edited.onnx");

}  // namespace
}  // namespace onnxkit::cli

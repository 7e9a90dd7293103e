#include "cli/model_files.h"
#include "cli/name_lists.h"
#include "cli/verb.h"
#include "onnxkit/passes/merge.h"
#include "report/surgery_report.h"
#include "support/strings.h"

namespace onnxkit::cli {
namespace {

class Merge final : public Verb {
  void declare(Arguments& arguments) override {
    arguments.repeated("--connect", "A=B",
                       "Feed output A of IN to input B of OTHER (default: equal names)",
                       [this](const std::string& text) { append_connections(connections_, text); });
    arguments.flag("--side-by-side", side_by_side_, "Connect nothing");
    arguments.flag("--keep-connected", options_.keep_connected,
                   "Keep connected outputs as outputs");
    arguments.flag("--separate-inputs", separate_inputs_, "Keep inputs of the same name apart");
    first_.declare(arguments);
    arguments.path("OTHER", other_path_, "The model that runs after IN");
    output_.declare(arguments);
  }

  Status run(const Console& console) override {
    if (side_by_side_ && !connections_.empty()) {
      throw UsageError("--side-by-side and --connect exclude each other");
    }
    if (side_by_side_ || !connections_.empty()) options_.connections = connections_;
    options_.share_inputs = !separate_inputs_;
    output_.check();
    first_.load();
    second_ = first_.load_other(other_path_);
    try {
      merged_ = merge(first_.model(), second_.model(), options_);
    } catch (const ArgumentError& error) {
      throw ArgumentError(strformat("cannot merge {} and {}: {}",
                                    quote(first_.file().path.native()), quote(other_path_.native()),
                                    error.what()));
    }
    console.summarize(report::SurgeryReport{first_.file(), second_.file(), *merged_,
                                            compute_statistics(*merged_),
                                            output_.save(*merged_, console)});
    return Status::kDone;
  }

  ModelInput first_;
  ModelInput second_;
  std::filesystem::path other_path_;
  ModelOutput output_;
  std::vector<Connection> connections_;
  bool side_by_side_ = false;
  bool separate_inputs_ = false;
  MergeOptions options_;
  Ref<Model> merged_;
};

const Registration<Merge> kMerge("merge", "Join two models, so that one feeds the other",
                                 "onnxkit merge model.onnx edited.onnx both.onnx --side-by-side");

}  // namespace
}  // namespace onnxkit::cli

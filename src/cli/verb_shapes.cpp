#include <algorithm>
#include <chrono>
#include <optional>

#include "cli/model_files.h"
#include "cli/size_options.h"
#include "cli/verb.h"
#include "report/shape_report.h"
#include "support/strings.h"

namespace onnxkit::cli {
namespace {

// A conflict in a branch or a loop harms only the runs that get there.
bool fails_every_run(const ShapeConflict& conflict) {
  const auto always_runs = [](const Node* node) { return !node->graph()->parent(); };
  return always_runs(conflict.node) && std::ranges::all_of(conflict.calls, always_runs);
}

class Shapes final : public Verb {
  void declare(Arguments& arguments) override {
    arguments.flag("--all", lists_all_, "List every value, condition, gap and conflict");
    declare_pins(arguments, pins_);
    input_.declare(arguments);
    arguments.flag("--ignore-data", input_.options().defer_external_data,
                   "Go on if a data file is missing or short");
    output_.declare(arguments);
  }

  Status run(const Console& console) override {
    if (output_.is_given()) output_.check();
    Model& model = load_pinned(input_, pins_);
    const auto start = std::chrono::steady_clock::now();
    const ShapeAnalysis& analysis = analysis_.emplace(model);
    const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
    report::ShapeReport result{input_.file(), model, analysis, time.count(), lists_all_};

    const auto fatal = std::ranges::find_if(analysis.conflicts(), fails_every_run);
    if (fatal != analysis.conflicts().end()) {
      console.answer(result);
      Console::error(strformat("{} cannot run{}{}: {}: {}", quote(input_.file().path.native()),
                               pins_.empty() ? "" : " at these sizes",
                               output_.is_given() ? ", so nothing was written" : "",
                               describe(*fatal->node), fatal->message));
      return Status::kNo;
    }
    if (output_.is_given()) {
      result.changes = store_shapes(model, analysis);
      result.output = output_.save(model, console);
      console.summarize(result);
    } else {
      console.answer(result);
    }
    return Status::kDone;
  }

  ModelInput input_;
  ModelOutput output_;
  SizePins pins_;
  std::optional<ShapeAnalysis> analysis_;
  bool lists_all_ = false;
};

const Registration<Shapes> kShapes("shapes", "Infer every type and shape, and show or store them",
                                   "onnxkit shapes model.onnx");

}  // namespace
}  // namespace onnxkit::cli

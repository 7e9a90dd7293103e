#include <algorithm>

#include "cli/html_output.h"
#include "cli/model_files.h"
#include "cli/process.h"
#include "cli/quantize_options.h"
#include "cli/targets.h"
#include "cli/verb.h"
#include "fixed/export/layer_file.h"
#include "fixed/proof_gap.h"
#include "report/html/pages.h"
#include "report/quantize_report.h"
#include "support/staged_file.h"
#include "support/strings.h"

namespace onnxkit::cli {
namespace {

class Quantize final : public Verb {
  void declare(Arguments& arguments) override {
    arguments.flag("--all", lists_all_, "List every layer, however many there are");
    arguments.flag("--list-operators", list_operators_,
                   "List the supported operators and do nothing else");
    options_.declare(arguments);
    arguments.option(
        "--export-layers", "FILE", "Also write the layers and their weights to a .json",
        [this](const std::string& text) { require_extension(layers_path_ = text, ".json"); });
    html_.declare(arguments);
    input_.declare(arguments);
    output_.declare(arguments);
  }

  Status run(const Console& console) override {
    if (list_operators_) {
      console.answer(report::OperatorListReport{fixed::supported_operators()});
      return Status::kDone;
    }
    options_.check();
    check_targets();
    const Model& model = input_.load();
    html_.check(input_);
    input_.protect_from(layers_path_, "--export-layers");
    try {
      result_ = fixed::quantize(model, options_.load(model));
    } catch (const fixed::QuantizeError& error) {
      return refuse("quantize", input_, error.what(), Status::kNo);
    } catch (const Error& error) {
      return refuse("quantize", input_, error.what(), Status::kFailed);
    }
    const report::QuantizeReport summary{input_.file(), save(console), layers_path_, result_,
                                         lists_all_};
    if (html_.is_given()) {
      html_.write(report::html::to_page(summary, report::html::profile_of(model)));
    }
    console.summarize(summary);
    warn_of_doubts();
    return Status::kDone;
  }

  void check_targets() const {
    require(input_.file().path, "IN");
    output_.check();
    html_.check(output_);
    refuse_to_replace(output_.path(), "OUT", options_.calibration_path(), "the calibration data");
    refuse_to_replace(layers_path_, "--export-layers", output_.path(), "the result");
    refuse_to_replace(layers_path_, "--export-layers", output_.data_path(), "the result's data");
    check_writable(output_.path());
    check_writable(layers_path_);
  }

  // The layer file is whole before the model is saved, and only its rename comes after.
  report::SavedFile save(const Console& console) const {
    if (layers_path_.empty()) return output_.save(*result_.model, console);
    const DeferInterrupts defer;
    StagedFile layers(layers_path_);
    fixed::write_layers(result_, layers.sink(), DeferInterrupts::check);
    layers.seal(entry_exists(layers_path_));
    report::SavedFile saved = output_.save(*result_.model, console);
    layers.commit();
    return saved;
  }

  void warn_of_doubts() const {
    constexpr size_t kMostShown = 10;
    const std::vector<std::string>& warnings = result_.warnings;
    const size_t shown = lists_all_ ? warnings.size() : std::min(warnings.size(), kMostShown);
    for (size_t i = 0; i < shown; ++i) Console::warn(warnings[i]);
    if (shown < warnings.size()) {
      Console::warn(strformat("and {} more, which --all lists", warnings.size() - shown));
    }
    const auto gap = fixed::find_proof_gap(result_);
    if (gap && std::ranges::count(warnings, gap->warning()) == 0) Console::warn(gap->warning());
  }

  ModelInput input_;
  HtmlOutput html_;
  ModelOutput output_;
  QuantizeArguments options_;
  std::filesystem::path layers_path_;
  fixed::QuantizeResult result_;
  bool lists_all_ = false;
  bool list_operators_ = false;
};

const Registration<Quantize> kQuantize(
    "quantize", "Turn a model into exact integer arithmetic, and bound its values",
    "onnxkit quantize model.onnx fixed.onnx --input-range -1:1 --saturate --cap 8192");

}  // namespace
}  // namespace onnxkit::cli

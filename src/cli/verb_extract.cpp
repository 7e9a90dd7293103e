#include "cli/model_files.h"
#include "cli/name_lists.h"
#include "cli/verb.h"
#include "onnxkit/passes/extract.h"
#include "report/surgery_report.h"
#include "support/strings.h"

namespace onnxkit::cli {
namespace {

class Extract final : public Verb {
  void declare(Arguments& arguments) override {
    const auto add_to = [](std::optional<std::vector<std::string>>& names) {
      return [&names](const std::string& text) {
        append_value_names(names ? *names : names.emplace(), text);
      };
    };
    arguments.repeated("--inputs", "A,B", "Where the part starts (default: the model's inputs)",
                       add_to(options_.inputs));
    arguments.repeated("--outputs", "A,B", "Where it ends (default: the model's outputs)",
                       add_to(options_.outputs));
    arguments.flag("--allow-unknown-rank", options_.allow_unknown_rank,
                   "Cut even where the rank cannot be inferred");
    input_.declare(arguments);
    output_.declare(arguments);
  }

  Status run(const Console& console) override {
    output_.check();
    const Model& model = input_.load();
    try {
      part_ = extract(model, options_);
    } catch (const ArgumentError& error) {
      throw ArgumentError(strformat("cannot extract from {}: {}",
                                    quote(input_.file().path.native()), error.what()));
    }
    console.summarize(report::SurgeryReport{input_.file(), std::nullopt, *part_,
                                            compute_statistics(*part_),
                                            output_.save(*part_, console)});
    return Status::kDone;
  }

  ModelInput input_;
  ModelOutput output_;
  ExtractOptions options_;
  Ref<Model> part_;
};

const Registration<Extract> kExtract(
    "extract", "Cut out the part of a model between named values",
    "onnxkit extract model.onnx part.onnx --outputs /embed/Gather_output_0");

}  // namespace
}  // namespace onnxkit::cli

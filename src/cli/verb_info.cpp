#include "cli/fixed_inputs.h"
#include "cli/html_output.h"
#include "cli/model_files.h"
#include "cli/size_options.h"
#include "cli/verb.h"
#include "onnxkit/analysis/costs.h"
#include "onnxkit/analysis/statistics.h"
#include "report/html/pages.h"
#include "support/strings.h"

namespace onnxkit::cli {
namespace {

class Info final : public Verb {
  void declare(Arguments& arguments) override {
    arguments.option("--top", "N", "How many of the largest tensors to list (default: 10)",
                     [this](const std::string& text) { top_ = parse_count(text); });
    html_.declare(arguments);
    declare_pins(arguments, pins_);
    input_.declare(arguments);
    arguments.flag("--ignore-data", input_.options().defer_external_data,
                   "Go on if a data file is missing or short");
  }

  Status run(const Console& console) override {
    const Model& model = load_pinned(input_, pins_);
    html_.check(input_);
    report::ModelReport result{input_.file(), model, compute_statistics(model, top_)};
    result.fixed_point = try_to_describe(model);
    try {
      result.costs = compute_costs(model);
    } catch (const Error& error) {
      Console::warn(strformat("the costs of a run are left out: {}", error.what()));
    }
    if (html_.is_given()) html_.write(report::html::to_page(result));
    console.answer(result);
    return Status::kDone;
  }

  ModelInput input_;
  HtmlOutput html_;
  SizePins pins_;
  size_t top_ = 10;
};

const Registration<Info> kInfo("info", "Show a model's interface, operators, weights and costs",
                               "onnxkit info model.onnx");

}  // namespace
}  // namespace onnxkit::cli

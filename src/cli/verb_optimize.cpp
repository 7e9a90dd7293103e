#include "cli/html_output.h"
#include "cli/model_files.h"
#include "cli/size_options.h"
#include "cli/verb.h"
#include "cli/verify_options.h"
#include "onnxkit/analysis/statistics.h"
#include "onnxkit/passes/optimize.h"
#include "report/html/pages.h"
#include "report/verify_report.h"
#include "support/strings.h"

namespace onnxkit::cli {
namespace {

class Optimize final : public Verb {
  void declare(Arguments& arguments) override {
    arguments.repeated("--passes", "A,B", "Run these passes in place of the default ones",
                       [this](const std::string& text) {
                         if (!options_.passes) options_.passes.emplace();
                         append_items(*options_.passes, text);
                       });
    arguments.repeated("--skip", "A,B", "Leave these passes or rules out",
                       [this](const std::string& text) { append_items(options_.skip, text); });
    arguments.flag("--list-passes", list_passes_, "List the passes and do nothing else");
    arguments.flag("--list-rules", list_rules_, "List the rewrite rules and do nothing else");
    html_.declare(arguments);
    declare_rewriting(arguments, options_.rewrite);
    declare_pins(arguments, options_.pins);
    arguments.section("VERIFYING");
    arguments.flag("--verify", verify_, "Run both models, and write nothing if they differ");
    verification_.declare(arguments, false);
    input_.declare(arguments);
    output_.declare(arguments);
  }

  static void declare_rewriting(Arguments& arguments, RewriteOptions& options) {
    arguments.repeated("--enable", "A,B", "Also apply these rules, which are no default",
                       [&](const std::string& text) { append_items(options.enable, text); });
    arguments.option("--fold-limit", "SIZE", "How much new constants may add to the model",
                     [&](const std::string& text) { options.fold_limit = parse_size(text); });
    arguments.option("--max-rewrites", "N", "Stop after N rewrites, to find a wrong one",
                     [&](const std::string& text) { options.max_rewrites = parse_count(text); });
  }

  Status run(const Console& console) override {
    if (list_passes_) {
      console.answer(report::PassListReport{builtin_passes()});
      return Status::kDone;
    }
    if (list_rules_) {
      console.answer(report::RuleListReport{builtin_rules()});
      return Status::kDone;
    }

    output_.check();
    html_.check(output_);
    if (verify_) {
      runtime::library();
    } else if (verification_.are_given()) {
      throw UsageError("inputs, tolerances and the options of ONNX Runtime need --verify");
    }
    Model& model = input_.load();
    html_.check(input_);
    const auto before =
        html_.is_given() ? report::html::profile_of(model) : report::html::Profile();
    report::OptimizeReport summary{.input = input_.file(), .before = compute_statistics(model)};
    try {
      if (verify_) {
        verified_ = runtime::optimize_and_verify(model, options_, verification_.load(model));
        summary.result = verified_.optimization;
        summary.verification = &verified_.verification;
      } else {
        summary.result = optimize(model, options_);
      }
    } catch (const PassError& error) {
      return refuse("optimize", input_, error.what(), Status::kNo);
    } catch (const Error& error) {
      return refuse("optimize", input_, error.what(), Status::kFailed);
    }
    if (verify_ && !verified_.model) return refuse_difference(console);
    const Model& result = verify_ ? *verified_.model : model;
    warn_of(summary.result.warnings);
    summary.after = compute_statistics(result);
    summary.output = output_.save(result, console);
    if (html_.is_given()) {
      html_.write(report::html::to_page(summary, before, report::html::profile_of(result)));
    }
    console.summarize(summary);
    if (verify_) warn_if_nothing_compared(verified_.verification);
    return Status::kDone;
  }

  Status refuse_difference(const Console& console) const {
    console.answer(report::WrongOptimizationReport{input_.file(), verified_});
    std::string cause = "the result differs";
    if (verified_.culprit) cause += "; try --skip " + escape(verified_.culprit->name);
    return refuse("optimize", input_, cause, Status::kNo);
  }

  static void warn_of(const std::vector<Problem>& faults) {
    constexpr size_t kMostShown = 5;
    for (size_t i = 0; i < faults.size() && i < kMostShown; ++i) {
      Console::warn("a fault of the input remains: " + to_string(faults[i]));
    }
    if (faults.size() <= kMostShown) return;
    Console::warn(
        strformat("and {} more, which `onnxkit check` lists", faults.size() - kMostShown));
  }

  ModelInput input_;
  HtmlOutput html_;
  ModelOutput output_;
  OptimizeOptions options_;
  VerifyArguments verification_;
  runtime::VerifiedOptimization verified_;
  bool verify_ = false;
  bool list_passes_ = false;
  bool list_rules_ = false;
};

const Registration<Optimize> kOptimize("optimize",
                                       "Simplify a model, keeping its interface and its results",
                                       "onnxkit optimize model.onnx clean.onnx");

}  // namespace
}  // namespace onnxkit::cli

#include <set>

#include <algorithm>
#include <chrono>
#include <optional>

#include "cli/input_options.h"
#include "cli/model_files.h"
#include "cli/process.h"
#include "cli/session_options.h"
#include "cli/targets.h"
#include "cli/verb.h"
#include "onnxkit/fixed/engine.h"
#include "report/run_report.h"
#include "support/strings.h"

namespace onnxkit::cli {
namespace {

bool names_exact_engine(std::string_view text) {
  if (text == "exact" || text == "onnxruntime") return text == "exact";
  throw UsageError(quote(text) + " is not one of onnxruntime and exact");
}

// Nothing if the witness lacks one, as it does an output that is a constant.
std::optional<std::vector<NamedDatum>> outputs_among(const std::vector<NamedDatum>& witness,
                                                     const Model& model) {
  std::vector<NamedDatum> outputs;
  for (const Value* output : model.graph().outputs()) {
    const auto found = std::ranges::find(witness, output->name(), &NamedDatum::name);
    if (found == witness.end()) return std::nullopt;
    outputs.push_back(*found);
  }
  return outputs;
}

template <typename Work>
double seconds_for(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

class Run final : public Verb {
  struct Outcome {
    std::vector<std::string> providers;
    std::vector<NamedDatum> outputs;
    std::vector<NamedDatum> witness;
    double seconds = 0;
  };

  void declare(Arguments& arguments) override {
    arguments.option("--outputs", "FILE", "Write the outputs to a .npz, or one to a .npy or .pb",
                     [this](const std::string& text) { require(outputs_path_ = text, "a file"); });
    arguments.option("--save-inputs", "FILE", "Write the inputs too, with those that were made up",
                     [this](const std::string& text) { require(inputs_path_ = text, "a file"); });
    arguments.option("--engine", "NAME", "onnxruntime (default), or exact for a quantized model",
                     [this](const std::string& text) { is_exact_ = names_exact_engine(text); });
    arguments.option(
        "--witness", "FILE", "With the exact engine, write every layer's values to a .npz",
        [this](const std::string& text) { require_extension(witness_path_ = text, ".npz"); });
    inputs_.declare(arguments);
    declare_session_options(arguments, options_);
    input_.declare(arguments);
  }

  Status run(const Console& console) override {
    check_engine_options();
    const Model& model = input_.load();
    if (!is_exact_) runtime::library();
    check_targets(model);
    if (is_exact_) open_engine(model);
    std::vector<std::string> generated;
    const Feeds feeds = inputs_.complete(model, &generated);
    // Before the run, since they are most wanted when it fails.
    save_inputs(model, feeds);

    Outcome outcome;
    try {
      outcome =
          engine_ ? run_exactly(*engine_, model, feeds) : run_session(model, feeds, generated);
    } catch (const fixed::OverflowError& error) {
      Console::error(strformat("cannot run {}, so no result was written: {}",
                               quote(input_.file().path.native()), error.what()));
      return Status::kNo;
    }
    const report::RunReport result{
        input_.file(),   {outcome.providers, model, feeds, generated, is_exact_},
        outcome.outputs, outcome.seconds,
        outputs_path_,   witness_path_};
    if (!witness_path_.empty()) save(outcome.witness, witness_path_);
    if (!outputs_path_.empty()) save(once_each(outcome.outputs), outputs_path_);
    if (outputs_path_.empty() && witness_path_.empty()) {
      console.answer(result);
    } else {
      console.summarize(result);
    }
    return Status::kDone;
  }

  Outcome run_session(const Model& model, const Feeds& feeds,
                      const std::vector<std::string>& generated) const {
    const runtime::Session session = open_session(model, input_.file().path, options_);
    Outcome outcome;
    outcome.providers = session.providers();
    std::vector<Datum> results;
    outcome.seconds =
        seconds_for([&] { explain_failure(generated, [&] { results = session.run(feeds); }); });
    for (size_t i = 0; i < results.size(); ++i) {
      outcome.outputs.push_back({session.outputs()[i].name, std::move(results[i])});
    }
    return outcome;
  }

  void open_engine(const Model& model) {
    try {
      engine_.emplace(model, fixed::EngineOptions{static_cast<size_t>(options_.intra_op_threads)});
    } catch (const Error& error) {
      throw Error(strformat("cannot run {}: {}", quote(input_.file().path.native()), error.what()));
    }
  }

  Outcome run_exactly(const fixed::Engine& engine, const Model& model, const Feeds& feeds) const {
    Outcome outcome;
    outcome.seconds = seconds_for([&] {
      if (!witness_path_.empty()) outcome.witness = engine.witness(feeds);
      auto outputs = outputs_among(outcome.witness, model);
      outcome.outputs = outputs ? std::move(*outputs) : engine.run(feeds);
    });
    return outcome;
  }

  void check_engine_options() const {
    if (!is_exact_ && !witness_path_.empty()) throw UsageError("--witness needs --engine exact");
    if (is_exact_ && (!options_.providers.empty() ||
                      options_.optimization != runtime::SessionOptions().optimization)) {
      throw UsageError("--provider and --ort-optimization are not for --engine exact");
    }
  }

  void check_targets(const Model& model) const {
    if (!outputs_path_.empty()) check_arrays_path(outputs_path_, model.graph().outputs().size());
    input_.protect_from(inputs_path_, "--save-inputs");
    check_result_path(outputs_path_, "--outputs", model);
    check_result_path(witness_path_, "--witness", model);
    refuse_to_replace(witness_path_, "--witness", outputs_path_, "the outputs");
  }

  void check_result_path(const std::filesystem::path& path, std::string_view option,
                         const Model& model) const {
    input_.protect_from(path, option);
    refuse_to_replace(path, option, inputs_path_, "the saved inputs");
    for (const runtime::InputFile& file : inputs_.files(model)) {
      refuse_to_replace(path, option, file.path, "the inputs");
    }
    check_writable(path);
  }

  void save_inputs(const Model& model, const Feeds& feeds) const {
    if (inputs_path_.empty()) return;
    std::vector<NamedDatum> inputs;
    for (const Value* input : model.graph().inputs()) {
      const auto fed = feeds.find(input->name());
      if (fed != feeds.end()) inputs.push_back({fed->first, fed->second});
    }
    save(inputs, inputs_path_);
    if (DeferInterrupts::has_come()) throw Interrupted("interrupted");
  }

  // A model may list an output twice.
  static std::vector<NamedDatum> once_each(std::vector<NamedDatum> outputs) {
    std::set<std::string> seen;
    std::erase_if(outputs, [&](const NamedDatum& each) { return !seen.insert(each.name).second; });
    return outputs;
  }

  static void save(const std::vector<NamedDatum>& arrays, const std::filesystem::path& path) {
    const DeferInterrupts defer;
    try {
      save_arrays(arrays, path, DeferInterrupts::check);
    } catch (const Error&) {
      if (!DeferInterrupts::has_come()) throw;
      throw Interrupted(strformat("interrupted; {} was not changed", quote(path.native())));
    }
  }

  ModelInput input_;
  InputArguments inputs_;
  runtime::SessionOptions options_;
  std::filesystem::path inputs_path_;
  std::filesystem::path outputs_path_;
  std::filesystem::path witness_path_;
  bool is_exact_ = false;
  std::optional<fixed::Engine> engine_;
};

const Registration<Run> kRun("run", "Run a model, with given or made-up inputs",
                             "onnxkit run model.onnx --seed 1 --outputs out.npz");

}  // namespace
}  // namespace onnxkit::cli

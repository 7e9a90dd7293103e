#include <chrono>

#include "cli/input_options.h"
#include "cli/model_files.h"
#include "cli/process.h"
#include "cli/session_options.h"
#include "cli/verb.h"
#include "report/run_report.h"
#include "support/strings.h"

namespace onnxkit::cli {
namespace {

// By name, since the target need not exist yet.
void refuse_to_replace(const std::filesystem::path& target, std::string_view option,
                       const std::filesystem::path& other, std::string_view content) {
  const auto resolved = [](const std::filesystem::path& path) {
    std::error_code unknown;
    return std::filesystem::weakly_canonical(std::filesystem::absolute(path, unknown), unknown);
  };
  if (target.empty() || other.empty()) return;
  if (const auto name = resolved(target); name.empty() || name != resolved(other)) return;
  throw UsageError(strformat("{} would replace {} in {}", option, content, quote(other.native())));
}

class Run final : public Verb {
  void declare(Arguments& arguments) override {
    arguments.option("--outputs", "FILE", "Write the outputs to a .npz, or one to a .npy or .pb",
                     [this](const std::string& text) { require(outputs_path_ = text, "a file"); });
    arguments.option("--save-inputs", "FILE", "Write the inputs too, with those that were made up",
                     [this](const std::string& text) { require(inputs_path_ = text, "a file"); });
    inputs_.declare(arguments);
    declare_session_options(arguments, options_);
    input_.declare(arguments);
  }

  Status run(const Console& console) override {
    const Model& model = input_.load();
    runtime::library();
    check_targets(model);
    std::vector<std::string> generated;
    const Feeds feeds = inputs_.complete(model, &generated);
    // Before the run, since they are most wanted when it fails.
    save_inputs(model, feeds);

    const runtime::Session session = open_session(model, input_.file().path, options_);
    const auto start = std::chrono::steady_clock::now();
    std::vector<Datum> results;
    explain_failure(generated, [&] { results = session.run(feeds); });
    const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;

    std::vector<NamedDatum> outputs;
    outputs.reserve(results.size());
    for (size_t i = 0; i < results.size(); ++i) {
      outputs.push_back({session.outputs()[i].name, std::move(results[i])});
    }
    const report::RunReport result{input_.file(),
                                   {session.providers(), model, feeds, generated},
                                   outputs,
                                   time.count(),
                                   outputs_path_};
    if (outputs_path_.empty()) {
      console.answer(result);
    } else {
      save(outputs, outputs_path_);
      console.summarize(result);
    }
    return Status::kDone;
  }

  void check_targets(const Model& model) const {
    if (!outputs_path_.empty()) check_arrays_path(outputs_path_, model.graph().outputs().size());
    refuse_to_replace(inputs_path_, "--save-inputs", input_.file().path, "the model");
    refuse_to_replace(outputs_path_, "--outputs", input_.file().path, "the model");
    refuse_to_replace(outputs_path_, "--outputs", inputs_path_, "the saved inputs");
    for (const runtime::InputFile& file : inputs_.files(model)) {
      refuse_to_replace(outputs_path_, "--outputs", file.path, "the inputs");
    }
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
};

const Registration<Run> kRun("run", "Run a model on ONNX Runtime, with given or made-up inputs",
                             "onnxkit run model.onnx --seed 1 --outputs out.npz");

}  // namespace
}  // namespace onnxkit::cli

#include <cmath>
#include <cstdlib>

#include "cli/input_options.h"
#include "cli/model_files.h"
#include "cli/process.h"
#include "cli/progress_bar.h"
#include "cli/session_options.h"
#include "cli/verb.h"
#include "onnxkit/format/io.h"
#include "onnxkit/runtime/binding.h"
#include "report/run_report.h"
#include "support/strings.h"

namespace onnxkit::cli {
namespace {

double parse_duration(const std::string& text) {
  char* end = nullptr;
  const double seconds = std::strtod(text.c_str(), &end);
  if (*end != '\0' || !std::isfinite(seconds) || seconds <= 0) {
    throw UsageError(quote(text) + " is not a number of seconds above 0");
  }
  return seconds;
}

class Bench final : public Verb {
  void declare(Arguments& arguments) override {
    arguments.option("--warmup", "N",
                     strformat("Runs that are not timed (default: {})", timing_.warmup),
                     [this](const std::string& text) { timing_.warmup = parse_count(text); });
    arguments.option("--runs", "N", "Timed runs of each model",
                     [this](const std::string& text) { timing_.runs = parse_count(text); });
    arguments.option("--seconds", "S",
                     strformat("Or how long to time them (default: {})", timing_.seconds),
                     [this](const std::string& text) { seconds_ = parse_duration(text); });
    inputs_.declare(arguments);
    declare_session_options(arguments, options_);
    input_.declare(arguments);
    arguments.path("OTHER", other_, "A model to compare it with, on the same inputs");
  }

  Status run(const Console& console) override {
    if (timing_.runs && seconds_) throw UsageError("give --runs or --seconds, not both");
    timing_.seconds = seconds_.value_or(timing_.seconds);
    const Model& model = input_.load();
    runtime::library();
    std::vector<std::string> generated;
    const Feeds feeds = inputs_.complete(model, &generated);

    std::vector<report::LoadedFile> files = {input_.file()};
    if (!other_.empty()) options_.config["session.force_spinning_stop"] = "1";
    std::vector<runtime::Session> sessions = {open_session(model, files.front().path, options_)};
    if (!other_.empty()) {
      add_mapped_input(other_);
      sessions.push_back(open_session(*load(other_, input_.options()), other_, options_));
      files.push_back({other_, std::filesystem::file_size(other_)});
      require_same_inputs(sessions.back(), feeds);
    }

    std::vector<runtime::Timings> timings;
    explain_failure(generated, [&] {
      ProgressBar bar(console, "Timing");
      runtime::BenchmarkOptions timing = timing_;
      timing.progress = [&](double done) { bar.update_part(done); };
      timings = runtime::benchmark(sessions, feeds, timing);
    });
    console.answer(report::BenchReport{files,
                                       std::move(timings),
                                       {sessions.front().providers(), model, feeds, generated},
                                       timing_.warmup});
    return Status::kDone;
  }

  void require_same_inputs(const runtime::Session& other, const Feeds& feeds) const {
    try {
      runtime::Binding binding(other);
      for (const auto& [name, datum] : feeds) binding.bind(name, datum);
    } catch (const ArgumentError& error) {
      throw ArgumentError(
          strformat("{} does not take the same inputs: {}", quote(other_.native()), error.what()));
    }
  }

  ModelInput input_;
  std::filesystem::path other_;
  InputArguments inputs_;
  runtime::SessionOptions options_;
  runtime::BenchmarkOptions timing_;
  std::optional<double> seconds_;
};

const Registration<Bench> kBench("bench", "Time a model on ONNX Runtime, or compare two",
                                 "onnxkit bench model.onnx --threads 1 --runs 20");

}  // namespace
}  // namespace onnxkit::cli

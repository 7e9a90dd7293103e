
#include "cli/input_options.h"
#include "cli/model_files.h"
#include "cli/progress_bar.h"
#include "cli/session_options.h"
#include "cli/verb.h"
#include "onnxkit/runtime/benchmark.h"
#include "report/run_report.h"
#include "support/strings.h"

namespace onnxkit::cli {
namespace {

double parse_duration(const std::string& text) {
  const std::optional<double> seconds = parse_real(text);
  if (!seconds || *seconds <= 0) {
    throw UsageError(quote(text) + " is not a number of seconds above 0");
  }
  return *seconds;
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
    std::optional<ModelInput> other;
    if (!other_.empty()) other = input_.load_other(other_);
    runtime::library();
    std::vector<std::string> generated;
    const Feeds feeds = inputs_.complete(model, &generated);

    std::vector<report::LoadedFile> files = {input_.file()};
    if (other) options_.config["session.force_spinning_stop"] = "1";
    std::vector<runtime::Session> sessions = {open_session(model, files.front().path, options_)};
    if (other) {
      sessions.push_back(open_session(other->model(), other_, options_));
      files.push_back(other->file());
      try_other(sessions, feeds, generated);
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

  // A failure while they are timed would not say which model it is in.
  void try_other(const std::vector<runtime::Session>& sessions, const Feeds& feeds,
                 const std::vector<std::string>& generated) const {
    explain_failure(generated, [&] {
      sessions.front().run(feeds);
      try {
        sessions.back().run(feeds);
      } catch (const ArgumentError& error) {
        throw ArgumentError(strformat("{} does not take the same inputs: {}",
                                      quote(other_.native()), error.what()));
      } catch (const runtime::RuntimeError& error) {
        throw runtime::RuntimeError(strformat("in {}, {}", quote(other_.native()), error.what()));
      }
    });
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

#include "cli/input_options.h"

#include <algorithm>

#include "cli/fixed_inputs.h"
#include "cli/size_options.h"
#include "onnxkit/runtime/library.h"
#include "support/strings.h"

namespace onnxkit::cli {
namespace {

// Both a name and a path may hold '=', so the model and the file system settle which is meant.
runtime::InputFile parse_input_file(const std::string& text, const Model& model) {
  for (const Value* input : model.graph().inputs()) {
    const std::string name(input->name());
    if (text.starts_with(name + '=')) return {text.substr(name.size() + 1), name};
  }
  const size_t equals = text.find('=');
  std::error_code unknown;
  if (equals == std::string::npos || std::filesystem::exists(text, unknown)) return {text};
  return {text.substr(equals + 1), text.substr(0, equals)};
}

}  // namespace

void InputArguments::declare(Arguments& arguments, bool with_sizes) {
  arguments.section("INPUTS");
  arguments.repeated("--inputs", "[NAME=]FILE",
                     "In .npz, .npy, .pb, .json and more; others are made up",
                     [this](const std::string& text) {
                       require(text, "a file");
                       files_.push_back(text);
                     });
  arguments.option("--seed", "N", "For the inputs that are made up (default: 0)",
                   [this](const std::string& text) { options_.seed = parse_count(text); });
  if (with_sizes) declare_pins(arguments, options_.sizes);
}

std::vector<runtime::InputFile> InputArguments::files(const Model& model) const {
  std::vector<runtime::InputFile> parsed;
  parsed.reserve(files_.size());
  for (const std::string& text : files_) parsed.push_back(parse_input_file(text, model));
  return parsed;
}

Feeds InputArguments::load(const Model& model) const {
  return runtime::load_inputs(model, files(model));
}

Feeds InputArguments::complete(const Model& model, std::vector<std::string>* generated) const {
  const Feeds given = load(model);
  const std::optional<fixed::Description> description = try_to_describe(model);
  Feeds feeds = description ? complete_fixed_inputs(model, *description, options_, given)
                            : runtime::generate_inputs(model, options_, given);
  for (const Value* input : model.graph().inputs()) {
    if (generated && feeds.contains(input->name()) && !given.contains(input->name())) {
      generated->emplace_back(input->name());
    }
  }
  return feeds;
}

void explain_failure(const std::vector<std::string>& generated, const std::function<void()>& run) {
  try {
    run();
  } catch (const runtime::RuntimeError& error) {
    if (generated.empty()) throw;
    const std::string more = strformat(" and {} more were", generated.size() - 1);
    throw runtime::RuntimeError(
        strformat("{}; input {}{} made up, and may not suit the model: see --inputs and --dim",
                  error.what(), quote(generated.front()), generated.size() > 1 ? more : " was"));
  }
}

}  // namespace onnxkit::cli

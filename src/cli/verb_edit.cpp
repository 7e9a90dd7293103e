#include "cli/model_files.h"
#include "cli/name_lists.h"
#include "cli/verb.h"
#include "report/edit_report.h"
#include "support/strings.h"

namespace onnxkit::cli {
namespace {

std::pair<std::string, std::string> split_setting(const std::string& text, size_t at,
                                                  std::string_view form) {
  if (at == std::string::npos || at == 0) {
    throw UsageError(strformat("{} is not of the form {}", quote(text), form));
  }
  return {text.substr(0, at), text.substr(at + 1)};
}

template <typename T>
void add_setting(std::map<std::string, T>& settings, const std::string& key, const T& value) {
  if (settings.emplace(key, value).first->second != value) {
    throw UsageError(quote(key) + " is given twice, in different ways");
  }
}

Dim parse_edited_dim(std::string_view text) {
  if (text == "?" || text == "-1") return {};
  if (text.empty()) throw UsageError("a size is empty");
  if (text.find_first_not_of("+-.0123456789") != std::string_view::npos) return text;
  return parse_int64(text);
}

class Edit final : public Verb {
  void declare(Arguments& arguments) override {
    arguments.repeated("--rename", "OLD=NEW", "Rename an input or an output",
                       [this](const std::string& text) {
                         const auto [from, to] = split_setting(text, text.rfind('='), "OLD=NEW");
                         add_setting(options_.rename, from, to);
                       });
    arguments.repeated(
        "--add-output", "A,B", "Make these values outputs",
        [this](const std::string& text) { append_value_names(options_.add_outputs, text); });
    arguments.repeated(
        "--drop-output", "A,B", "Drop these outputs, and what only they need",
        [this](const std::string& text) { append_value_names(options_.drop_outputs, text); });
    arguments.repeated("--metadata", "KEY=VALUE", "Set an entry of the model's metadata",
                       [this](const std::string& text) {
                         const auto [key, value] = split_setting(text, text.find('='), "KEY=VALUE");
                         add_setting(options_.metadata, key, std::optional(value));
                       });
    arguments.repeated("--drop-metadata", "KEY", "Remove an entry of the model's metadata",
                       [this](const std::string& key) { add_setting(options_.metadata, key, {}); });
    arguments.flag("--strip-docs", options_.strip_docs,
                   "Clear doc strings, and all metadata but the model's own");
    declare_sizes(arguments);
    input_.declare(arguments);
    output_.declare(arguments);
  }

  void declare_sizes(Arguments& arguments) {
    arguments.section("SIZES");
    arguments.option("--batch", "NAME|N", "Set the first axis of every input",
                     [this](const std::string& text) { options_.batch = parse_edited_dim(text); });
    arguments.repeated("--input-shape", "NAME:A,B",
                       "Set an input's shape; ? leaves an axis as it is",
                       [this](const std::string& text) { add_shape(text); });
    arguments.repeated("--dim", "OLD=NEW", "Give every dimension of this name a number or a name",
                       [this](const std::string& text) {
                         const auto [from, to] = split_setting(text, text.rfind('='), "OLD=NEW");
                         add_setting(options_.dims, from, parse_edited_dim(to));
                       });
    arguments.flag("--force", options_.force, "Write the model even if nodes cannot be repaired");
  }

  void add_shape(const std::string& text) {
    const auto [name, list] = split_setting(text, text.find_last_of(":="), "x:batch,3,224,224");
    std::vector<Dim> dims;
    for (const std::string_view item : split_items(list)) dims.push_back(parse_edited_dim(item));
    add_setting(options_.input_shapes, name, dims);
  }

  Status run(const Console& console) override {
    output_.check();
    Model& model = input_.load();
    const std::string file = quote(input_.file().path.native());
    report::EditReport summary{input_.file(), model, {}};
    try {
      summary.result = edit(model, options_);
    } catch (const ArgumentError& error) {
      throw ArgumentError(strformat("cannot edit {}: {}", file, error.what()));
    }
    if (!summary.result.applied) {
      console.answer(summary);
      Console::error(
          strformat("{} would not run right at these sizes, so nothing was written; "
                    "--force writes it anyway",
                    file));
      return Status::kNo;
    }
    summary.output = output_.save(model, console);
    console.summarize(summary);
    for (const std::string& warning : summary.result.warnings) Console::warn(warning);
    if (!summary.result.unrepaired.empty()) {
      Console::warn("some nodes were not repaired: the model may fail, or mix its samples");
    }
    return Status::kDone;
  }

  ModelInput input_;
  ModelOutput output_;
  EditOptions options_;
};

const Registration<Edit> kEdit("edit", "Change a model's inputs, outputs, sizes or metadata",
                               "onnxkit edit model.onnx dynamic.onnx --batch batch");

}  // namespace
}  // namespace onnxkit::cli

#include <algorithm>

#include "format/arrays/messages.h"
#include "onnxkit/format/arrays.h"
#include "onnxkit/runtime/inputs.h"
#include "support/nearest_name.h"
#include "support/strings.h"

namespace onnxkit::runtime {
namespace {

// What numpy.savez() calls an array that it is given without a name.
bool is_positional_name(std::string_view name) {
  return name.starts_with("arr_") && name.find_first_not_of("0123456789", 4) == std::string::npos;
}

class InputLoader {
 public:
  explicit InputLoader(const Model& model) : inputs_(model.graph().inputs()) {}

  void add(const InputFile& file) {
    if (is_message_file(file.path)) {
      add_message(file);
      return;
    }
    std::vector<NamedDatum> arrays = load_arrays(file.path);
    if (file.name) {
      const Value& input = input_named(*file.name, file);
      const auto found = arrays.size() == 1
                             ? arrays.begin()
                             : std::ranges::find(arrays, *file.name, &NamedDatum::name);
      if (found == arrays.end()) {
        throw ArgumentError(strformat("{} holds {} arrays, and none is named {}",
                                      quote(file.path.native()), arrays.size(), quote(*file.name)));
      }
      feed(input, std::move(found->datum));
      return;
    }
    for (NamedDatum& array : arrays) {
      if (array.name.empty() || (is_positional_name(array.name) && !find(array.name))) {
        nameless_.emplace_back(&file, std::move(array.datum));
      } else {
        feed(input_named(array.name, file), std::move(array.datum));
      }
    }
  }

  Feeds finish() {
    auto input = inputs_.begin();
    for (auto& [file, datum] : nameless_) {
      input = std::find_if(input, inputs_.end(), [&](const Value* value) {
        return !value->is_initializer() && !feeds_.contains(value->name());
      });
      if (input == inputs_.end()) {
        throw ArgumentError(strformat("no input is left for the array without a name in {}",
                                      quote(file->path.native())));
      }
      feed(**input, datum ? std::move(*datum) : load_message(file->path, (*input)->type()).datum);
    }
    return std::move(feeds_);
  }

 private:
  const Value* find(std::string_view name) const {
    const auto found = std::ranges::find(inputs_, name, &Value::name);
    return found == inputs_.end() ? nullptr : *found;
  }

  const Value& input_named(std::string_view name, const InputFile& file) const {
    if (const Value* input = find(name)) return *input;
    std::vector<std::string_view> names;
    names.reserve(inputs_.size());
    for (const Value* input : inputs_) names.push_back(input->name());
    throw ArgumentError(strformat("cannot use {}: {}", quote(file.path.native()),
                                  unknown_name_message("input", name, names)));
  }

  // A message does not say which kind it is, so it cannot be read before its input is known.
  void add_message(const InputFile& file) {
    std::optional<std::string> name = file.name;
    if (!name) {
      const MessageNames names = peek_message_names(file.path);
      const Value* input = names.as_container.empty() ? nullptr : find(names.as_container);
      if (input && input->type() && input->type()->kind() != TypeKind::kTensor) {
        name = names.as_container;
      } else if (!names.as_tensor.empty()) {
        name = names.as_tensor;
      }
    }
    if (!name) {
      nameless_.emplace_back(&file, std::nullopt);
      return;
    }
    const Value& input = input_named(*name, file);
    feed(input, load_message(file.path, input.type()).datum);
  }

  void feed(const Value& input, Datum datum) {
    if (!feeds_.emplace(input.name(), std::move(datum)).second) {
      throw ArgumentError(strformat("input {} is given twice", quote(input.name())));
    }
  }

  std::span<Value* const> inputs_;
  Feeds feeds_;
  std::vector<std::pair<const InputFile*, std::optional<Datum>>> nameless_;
};

}  // namespace

Feeds load_inputs(const Model& model, const std::vector<InputFile>& files) {
  InputLoader loader(model);
  for (const InputFile& file : files) loader.add(file);
  return loader.finish();
}

}  // namespace onnxkit::runtime

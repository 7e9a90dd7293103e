#include "format/text/losses.h"

#include "ir/access.h"
#include "onnxkit/support/error.h"
#include "support/strings.h"

namespace onnxkit::text {
namespace {

struct Wording {
  std::string_view what;
  std::string_view outcome = "left out";
};

// In the order of Loss.
constexpr auto kWordings = std::to_array<Wording>({
    {"doc strings, except those of a model and its functions"},
    {"metadata, except that of the model"},
    {"denotations"},
    {"quantization annotations"},
    {"device configurations"},
    {"fields from a newer ONNX"},
    {"NaN payloads", "written as a plain nan"},
    {"bool elements other than 0 and 1", "written as 1"},
    {"graphs and tensors in attributes whose names need quotes", "renamed"},
});

}  // namespace

void Losses::note_annotations(const Annotated& object) noexcept {
  if (!object.has_annotations()) return;
  if (object.doc_string() && !object.doc_string()->empty()) note(Loss::kDocString);
  note_metadata(object);
}

void Losses::note_metadata(const Annotated& object) noexcept {
  note(Loss::kMetadata, object.metadata_props().size());
  note_unknown_fields(object.unknown_fields());
}

void Losses::note_unknown_fields(std::string_view fields) noexcept {
  if (!fields.empty()) note(Loss::kUnknownField);
}

void Losses::note_annotations(const Type& type) noexcept {
  const auto* rare = IrAccess::rare(type);
  if (!rare) return;
  if (rare->denotation && !rare->denotation->empty()) note(Loss::kDenotation);
  note_unknown_fields(rare->unknown_fields);
  note_unknown_fields(rare->inner.unknown_fields);
}

void Losses::note_annotations(const Shape& shape) noexcept {
  const auto* rare = IrAccess::rare(shape);
  if (!rare) return;
  for (const auto& axis : rare->axes) {
    if (axis.denotation && !axis.denotation->empty()) note(Loss::kDenotation);
    note_unknown_fields(axis.unknown_fields);
  }
  note_unknown_fields(rare->unknown_fields);
}

void Losses::refuse(std::string_view what) const {
  if (!for_file_) return;
  throw FormatError(strformat(
      "the text syntax cannot hold {}; save the model in the binary format (.onnx)", what));
}

void Losses::refuse_broken(std::string_view fault) const {
  if (for_file_) throw FormatError(std::string(fault));
}

std::vector<std::string> Losses::warnings() const {
  static_assert(kWordings.size() == std::tuple_size_v<decltype(counts_)>);
  std::vector<std::string> result;
  for (size_t i = 0; i < counts_.size(); ++i) {
    if (counts_[i] == 0) continue;
    result.push_back(strformat("the text syntax cannot hold {}: {} {}", kWordings[i].what,
                               counts_[i], kWordings[i].outcome));
  }
  return result;
}

}  // namespace onnxkit::text

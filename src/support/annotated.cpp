#include "onnxkit/support/annotated.h"

namespace onnxkit {

const std::string* Metadata::find(std::string_view key) const noexcept {
  for (auto entry = entries_.rbegin(); entry != entries_.rend(); ++entry) {
    if (entry->key == key) return &entry->value;
  }
  return nullptr;
}

void Metadata::set(std::string_view key, std::string value) {
  for (auto entry = entries_.rbegin(); entry != entries_.rend(); ++entry) {
    if (entry->key == key) {
      entry->value = std::move(value);
      return;
    }
  }
  entries_.push_back({std::string(key), std::move(value), {}});
}

bool Metadata::erase(std::string_view key) {
  // `key` may point into an entry, and erasing moves them.
  return std::erase_if(entries_, [wanted = std::string(key)](const Entry& entry) {
           return entry.key == wanted;
         }) > 0;
}

const Annotated::Notes& Annotated::no_notes() noexcept {
  static const Notes empty;
  return empty;
}

Annotated::Notes& Annotated::mutable_notes() {
  if (!notes_) notes_ = std::make_unique<Notes>();
  return *notes_;
}

void Annotated::set_doc_string(std::optional<std::string> text) {
  if (text || notes_) mutable_notes().doc_string = std::move(text);
}

void Annotated::set_residue(Residue residue) {
  if (!residue.unknown_fields.empty() || notes_) {
    mutable_notes().unknown_fields = std::move(residue.unknown_fields);
  }
  presence_ = residue.presence;
}

bool Annotated::has_annotations() const noexcept {
  return notes_ &&
         (notes_->doc_string || !notes_->metadata_props.empty() || !notes_->unknown_fields.empty());
}

void Annotated::copy_annotations_from(const Annotated& other) {
  notes_ = other.notes_ ? std::make_unique<Notes>(*other.notes_) : nullptr;
  presence_ = other.presence_;
}

}  // namespace onnxkit

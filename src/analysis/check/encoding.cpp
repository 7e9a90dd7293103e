#include "analysis/check/encoding.h"

#include <algorithm>

#include "support/strings.h"

namespace onnxkit::checking {
namespace {

template <typename Named>
bool has_utf8_text(const Named& object) noexcept {
  return is_utf8(object.name()) && has_utf8_notes(object);
}

void report_encoding(Reporter& reporter, const Site& site, std::string_view what) {
  reporter.add(rule::kEncoding, site,
               strformat("{} has a name, doc string or metadata that is not UTF-8", what));
}

}  // namespace

bool has_utf8_notes(const Annotated& object) noexcept {
  if (object.doc_string() && !is_utf8(*object.doc_string())) return false;
  return std::ranges::all_of(object.metadata_props(), [](const Metadata::Entry& entry) {
    return is_utf8(entry.key) && is_utf8(entry.value);
  });
}

void check_encoding(Reporter& reporter, const Graph& graph) {
  if (!has_utf8_text(graph)) report_encoding(reporter, graph, "it");
}

void check_encoding(Reporter& reporter, const Node& node) {
  const OpId op = node.op();
  if (!has_utf8_text(node) || !is_utf8(op.domain()) || !is_utf8(op.type()) ||
      !is_utf8(op.overload()) ||
      !std::ranges::all_of(node.attrs(), [](const Attr* attr) { return has_utf8_text(*attr); })) {
    report_encoding(reporter, node, describe(node));
  }
}

void check_encoding(Reporter& reporter, const Site& site, const Value& value) {
  const auto has_utf8_name = [](const Dim& dim) { return is_utf8(dim.name()); };
  if (!has_utf8_text(value) ||
      (value.shape() && !std::ranges::all_of(value.shape()->dims(), has_utf8_name))) {
    report_encoding(reporter, site, describe(value));
  }
}

}  // namespace onnxkit::checking

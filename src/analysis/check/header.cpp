#include <limits>

#include "analysis/check/encoding.h"
#include "analysis/check/parts.h"
#include "ops/schema_table.h"
#include "support/strings.h"

namespace onnxkit::checking {
namespace {

constexpr int64_t kFirstIrVersionWithImports = 3;

void check_ir_version(Reporter& reporter) {
  const int64_t version = reporter.model().ir_version;
  const bool has_imports = !reporter.model().graph().opset_imports().empty();
  if (version < 1) {
    reporter.add_to_model(rule::kIrVersion, version == 0
                                                ? std::string("it states no IR version")
                                                : strformat("its IR version is {}", version));
  } else if (version > newest_ir_version()) {
    reporter.add_to_model(rule::kIrVersion,
                          strformat("its IR version is {}, and the newest that onnxkit knows is {}",
                                    version, newest_ir_version()));
  } else if (version < kFirstIrVersionWithImports && has_imports) {
    reporter.add_to_model(rule::kIrVersion,
                          strformat("it imports opsets, which IR version {} cannot do", version));
  }
  if (version >= kFirstIrVersionWithImports && !has_imports) {
    reporter.add_to_model(rule::kOpsetImport, "it imports no opset");
  }
}

void check_description(Reporter& reporter) {
  const Model& model = reporter.model();
  HashMap<std::string_view, size_t> counts;
  for (const Metadata::Entry& entry : model.metadata_props()) {
    if (++counts[entry.key] == 2) {
      reporter.add_to_model(rule::kMetadataKey,
                            strformat("the metadata key {} is repeated", quote(entry.key)));
    }
  }
  bool is_text = has_utf8_notes(model);
  for (const auto* field : {&model.producer_name, &model.producer_version, &model.domain}) {
    is_text = is_text && (!*field || is_utf8(**field));
  }
  if (!is_text) {
    reporter.add_to_model(rule::kEncoding,
                          "its producer, domain, doc string or metadata is not UTF-8");
  }
}

// `too_new` holds the domains that were reported, so that functions do not repeat the model.
void check_imports(Reporter& reporter, const Graph& importer, HashSet<std::string_view>& too_new) {
  HashMap<std::string_view, int64_t> versions;
  for (const OpsetImport& entry : importer.opset_imports()) {
    const std::string_view domain = canonical_domain(entry.domain);
    const auto report = [&](const Rule& broken, std::string_view fault) -> Problem& {
      return reporter.add(broken, importer,
                          strformat("it imports version {} of domain {}, {}", entry.version,
                                    quote(domain.empty() ? "ai.onnx" : domain), fault));
    };
    const int64_t earlier = versions.try_emplace(domain, entry.version).first->second;
    const int64_t newest = newest_opset(domain).value_or(entry.version);
    if (entry.version < 0 || entry.version > std::numeric_limits<int32_t>::max()) {
      report(rule::kOpsetImport, "which is out of range");
    } else if (entry.version > newest && too_new.insert(domain).second) {
      report(rule::kNewerOpset,
             strformat("and the newest that onnxkit knows is {}, so its nodes are not checked",
                       newest));
    } else if (earlier != entry.version) {
      report(rule::kOpsetImport, strformat("and version {} as well", earlier)).severity =
          Severity::kWarning;
    }
    if (!is_utf8(domain)) report(rule::kEncoding, "whose name is not UTF-8");
  }
}

}  // namespace

void check_header(Reporter& reporter) {
  check_ir_version(reporter);
  check_description(reporter);
  HashSet<std::string_view> too_new;
  check_imports(reporter, reporter.model().graph(), too_new);
  for (const Ref<Function>& function : reporter.model().functions) {
    check_imports(reporter, function->body(), too_new);
  }
}

}  // namespace onnxkit::checking

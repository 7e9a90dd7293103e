// Load, check, infer, optimize and save. A model that passes the check must get to the end.

#include <string>

#include "onnxkit/analysis/check.h"
#include "onnxkit/analysis/shapes.h"
#include "onnxkit/format/binary.h"
#include "onnxkit/format/io.h"
#include "onnxkit/passes/optimize.h"
#include "target.h"

namespace onnxkit::fuzz {

void chain(std::string_view input) {
  // Far more changes to a text leave a model that loads, but only bytes can say everything.
  const Format format = input.starts_with('<') ? Format::kText : Format::kBinary;
  Ref<Model> model;
  bool is_valid = false;
  const bool is_checked = accepts([&] {
    model = decode_model(Source::memory(std::string(input)), {.format = format});
    is_valid = count_errors(check(*model)) == 0;
    const ShapeAnalysis shapes(*model);
  });
  if (!is_checked) return;

  const std::filesystem::path path = scratch_file("output.onnx");
  try {
    optimize(*model);
    save(*model, path);
  } catch (const Error&) {
    if (is_valid) throw;
    return;
  }
  const Ref<Model> saved = load(path);
  expect(!is_valid || count_errors(check(*saved)) == 0, "a valid model is saved as a valid one");
}

}  // namespace onnxkit::fuzz

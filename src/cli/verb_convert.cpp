#include "cli/model_files.h"
#include "cli/name_lists.h"
#include "cli/verb.h"
#include "onnxkit/passes/precision.h"
#include "report/precision_report.h"
#include "support/strings.h"

namespace onnxkit::cli {
namespace {

DataType parse_float_type(const std::string& text) {
  if (text == "float16") return DataType::kFloat16;
  if (text == "bfloat16") return DataType::kBfloat16;
  if (text == "float32") return DataType::kFloat;
  throw UsageError(strformat("{} is not float16, bfloat16 or float32", quote(text)));
}

class Convert final : public Verb {
  void declare(Arguments& arguments) override {
    arguments.option("--dtype", "TYPE", "Compute in float16, bfloat16 or float32",
                     [this](const std::string& text) { dtype_ = parse_float_type(text); });
    arguments.flag("--convert-io", options_.convert_io,
                   "Give the inputs and the outputs that type too");
    arguments.repeated(
        "--keep-float32", "A,B", "Leave these operators or nodes as they are",
        [this](const std::string& text) { append_value_names(options_.keep_float32, text); });
    input_.declare(arguments);
    output_.declare(arguments);
  }

  Status run(const Console& console) override {
    if (!dtype_ && (options_.convert_io || !options_.keep_float32.empty())) {
      throw UsageError("--convert-io and --keep-float32 need --dtype");
    }
    output_.check();
    Model& model = input_.load();
    if (!dtype_) {
      console.summarize(report::ConvertReport{input_.file(), output_.save(model, console)});
      return Status::kDone;
    }
    PrecisionResult result;
    try {
      result = convert_dtype(model, *dtype_, options_);
    } catch (const Error& error) {
      return refuse("convert", input_, error.what(), Status::kFailed);
    }
    for (const std::string& warning : result.warnings) Console::warn(warning);
    console.summarize(report::PrecisionReport{
        {input_.file(), output_.save(model, console)}, *dtype_, std::move(result)});
    return Status::kDone;
  }

  ModelInput input_;
  ModelOutput output_;
  std::optional<DataType> dtype_;
  PrecisionOptions options_;
};

const Registration<Convert> kConvert("convert", "Save a model in another format, layout or type",
                                     "onnxkit convert model.onnx out.onnx --external-data always");

}  // namespace
}  // namespace onnxkit::cli

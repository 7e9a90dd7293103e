#include "cli/quantize_options.h"

#include "cli/name_lists.h"
#include "cli/size_options.h"
#include "support/strings.h"

namespace onnxkit::cli {
namespace {

double parse_positive(const std::string& text) {
  const std::optional<double> number = parse_real(text);
  if (!number || *number <= 0) throw UsageError(quote(text) + " is not a number above 0");
  return *number;
}

fixed::RoundingMode parse_rounding(std::string_view text) {
  try {
    return fixed::parse_rounding_mode(text);
  } catch (const ArgumentError& error) {
    throw UsageError(error.what());
  }
}

fixed::Interval parse_interval(const std::string& text) {
  const size_t separator = text.find_first_of(":,");
  const auto lower = parse_real_or_infinity(text.substr(0, separator));
  const auto upper =
      parse_real_or_infinity(separator == std::string::npos ? "" : text.substr(separator + 1));
  if (!lower || !upper) throw UsageError(quote(text) + " is not two numbers, such as -1:1");
  if (*lower > *upper) throw UsageError(quote(text) + " starts above its end");
  return {*lower, *upper};
}

}  // namespace

void QuantizeArguments::declare(Arguments& arguments) {
  declare_scheme(arguments);
  declare_proof(arguments);
  arguments.section("THE INTEGER MODEL");
  arguments.flag("--float-io", options_.float_io, "Keep float inputs and outputs, and convert");
  arguments.flag("--inline", options_.inline_layers, "Write plain operators, and no functions");
}

void QuantizeArguments::declare_scheme(Arguments& arguments) {
  fixed::Scheme& scheme = options_.scheme;
  arguments.section("SCALE");
  arguments.option("--scale-base", "B", strformat("The scale is B^E (default: {})", scheme.base),
                   [&](const std::string& text) { scheme.base = parse_int64(text); });
  arguments.option("--scale-exponent", "E",
                   strformat("A number, or auto for --max-error (default: {})", scheme.exponent),
                   [&, this](const std::string& text) {
                     options_.auto_exponent = text == "auto";
                     if (!options_.auto_exponent) scheme.exponent = parse_int(text);
                   });
  arguments.option("--max-error", "X", "The most that an output may be off on the calibration data",
                   [this](const std::string& text) { options_.max_error = parse_positive(text); });
  arguments.option("--rounding", "MODE", "nearest or truncate (default: nearest)",
                   [&](const std::string& text) { scheme.rounding = parse_rounding(text); });
  arguments.repeated(
      "--no-rescale", "A,B", "Leave the products of these nodes at the scale squared",
      [this](const std::string& text) { append_value_names(options_.no_rescale, text); });
}

void QuantizeArguments::declare_proof(Arguments& arguments) {
  arguments.section("OVERFLOW");
  arguments.option("--max-bits", "N", "The width that every value must fit in (default: 64)",
                   [this](const std::string& text) { options_.scheme.max_bits = parse_int(text); });
  arguments.repeated("--input-range", "[NAME=]LO:HI", "Assume this of an input, or of all floats",
                     [this](const std::string& text) { add_input_range(text); });
  arguments.repeated("--max-size", "DIM=N", "Assume that a named dimension is at most N",
                     [this](const std::string& text) { add_dim_size(options_.max_sizes, text); });
  arguments.option(
      "--calibration", "FILE", "Inputs (.npz, .npy, .safetensors) to measure ranges and errors on",
      [this](const std::string& text) { require(calibration_path_ = text, "a file"); });
  arguments.flag("--saturate", options_.saturate, "Clamp results where a proof needs it");
  arguments.option(
      "--headroom", "X",
      strformat("Clamp at X times the calibrated range (default: {})", options_.headroom),
      [this](const std::string& text) {
        options_.headroom = parse_positive(text);
        has_headroom_ = true;
      });
  arguments.option("--cap", "X", "Clamp at this magnitude instead",
                   [this](const std::string& text) { options_.cap = parse_positive(text); });
  arguments.flag("--require-proof", options_.require_proof,
                 "Write nothing unless every layer is proven");
}

// A name may hold '=' and ':', and a number neither.
void QuantizeArguments::add_input_range(const std::string& text) {
  const size_t equals = text.rfind('=');
  if (equals == 0) throw UsageError(quote(text) + " has no name before the =");
  const bool is_named = equals != std::string::npos;
  const fixed::Interval range = parse_interval(is_named ? text.substr(equals + 1) : text);
  if (is_named) {
    const auto& [name, kept] = *options_.input_ranges.emplace(text.substr(0, equals), range).first;
    if (kept != range) throw UsageError(quote(name) + " is given twice, with different ranges");
    return;
  }
  if (options_.input_range.value_or(range) != range) {
    throw UsageError("two different ranges have no name; write NAME=LO:HI");
  }
  options_.input_range = range;
}

void QuantizeArguments::check() const {
  const auto refuse_if = [](bool is_wrong, const char* message) {
    if (is_wrong) throw UsageError(message);
  };
  const bool has_data = !calibration_path_.empty();
  refuse_if(options_.auto_exponent && (!options_.max_error || !has_data),
            "--scale-exponent auto needs --max-error and --calibration");
  refuse_if(options_.max_error && !has_data, "--max-error needs --calibration");
  refuse_if((options_.cap || has_headroom_) && !options_.saturate,
            "--cap and --headroom need --saturate");
  refuse_if(options_.cap && has_headroom_, "give either --cap or --headroom");
  refuse_if(options_.saturate && !options_.cap && !has_data,
            "--saturate needs --calibration or --cap");
  if (!options_.auto_exponent) options_.scheme.validate();
}

fixed::QuantizeOptions QuantizeArguments::load(const Model& model) const {
  fixed::QuantizeOptions options = options_;
  if (calibration_path_.empty()) return options;
  options.calibration = fixed::load_calibration(model, calibration_path_);
  return options;
}

}  // namespace onnxkit::cli

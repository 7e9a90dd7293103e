// Quantizing a model, and what comes of it.

#include "fixed.h"

#include "define.h"
#include "feeds.h"
#include "native_call.h"
#include "onnxkit/fixed/quantize.h"
#include "sizes.h"
#include "with_model.h"

namespace onnxkit::python {
namespace {

nb::tuple as_pair(nb::handle pair) {
  nb::tuple ends = as_tuple(pair);
  if (ends.size() != 2) throw nb::value_error("a range is a pair: (lower, upper)");
  return ends;
}

fixed::Interval as_interval(nb::handle pair) {
  const nb::tuple ends = as_pair(pair);
  return {as_real(ends[0]), as_real(ends[1])};
}

// The upper half is what as_integer() refuses if the number is beyond Range::kNoBound.
fixed::Wide as_bound(nb::handle number, fixed::Wide if_none) {
  if (number.is_none()) return if_none;
  constexpr int kLowBits = 62;
  const nb::object whole = checked(PyNumber_Index(number.ptr()));
  const int64_t high = as_integer(whole >> nb::int_(kLowBits));
  const int64_t low = as_integer(whole & nb::int_((int64_t{1} << kLowBits) - 1));
  return fixed::Wide{high} * (int64_t{1} << kLowBits) + low;
}

nb::object bound_to_python(fixed::Wide bound, bool is_absent) {
  if (is_absent) return nb::none();
  return checked(PyLong_FromString(fixed::to_string(bound).c_str(), nullptr, 10));
}

// Each source is a path or a dict of arrays.
std::vector<Feeds> as_calibration(nb::handle sources, const Model& model) {
  std::vector<Feeds> runs;
  for (const nb::handle source : as_tuple(sources)) {
    std::vector<Feeds> more = nb::hasattr(source, "keys")
                                  ? fixed::split_calibration(model, as_feeds(source, model))
                                  : fixed::load_calibration(model, as_path(source));
    std::ranges::move(more, std::back_inserter(runs));
  }
  return runs;
}

// From an onnxkit.fixed._quantize.Settings.
fixed::QuantizeOptions as_quantize_options(nb::handle settings) {
  fixed::QuantizeOptions options;
  options.scheme = as_scheme(settings.attr("scheme"));
  options.auto_exponent = as_flag(settings.attr("auto_exponent"));
  options.max_error = as_optional_real(settings.attr("max_error"));
  options.no_rescale = as_vector(as_tuple(settings.attr("no_rescale")), as_text);
  options.float_io = as_flag(settings.attr("float_io"));
  options.inline_layers = as_flag(settings.attr("inline"));
  for_each_feed(settings.attr("input_ranges"), [&](const std::string& name, nb::handle range) {
    options.input_ranges[name] = as_interval(range);
  });
  if (const nb::object range = settings.attr("input_range"); !range.is_none()) {
    options.input_range = as_interval(range);
  }
  for_each_feed(settings.attr("max_sizes"), [&](const std::string& name, nb::handle size) {
    options.max_sizes[name] = as_integer(size);
  });
  options.saturate = as_flag(settings.attr("saturate"));
  options.headroom = as_real(settings.attr("headroom"));
  options.cap = as_optional_real(settings.attr("cap"));
  options.require_proof = as_flag(settings.attr("require_proof"));
  options.checkpoint = poll_interrupt;
  return options;
}

fixed::QuantizeResult quantize_model(nb::handle wrapper, nb::handle settings) {
  fixed::QuantizeOptions options = as_quantize_options(settings);
  const nb::tuple handlers = as_tuple(settings.attr("handlers"));
  options.handlers = as_vector(handlers, borrow_handler);
  const HeldModel model(wrapper);
  const NativeCall call(false);
  options.calibration = as_calibration(settings.attr("calibration"), model.get());
  return fixed::quantize(model.get(), options);
}

void export_result(const fixed::QuantizeResult& result, nb::handle target) {
  const std::string path = as_path(target);
  const EditLock lock(*result.model);
  const NativeCall call;
  fixed::export_layers(result, path, poll_interrupt);
}

nb::object operand_to_python(const fixed::Operand& operand) {
  return nb::make_tuple(to_python(operand.name), to_python(operand.dtype),
                        operand.shape ? sizes_to_python(*operand.shape) : nb::none(), operand.power,
                        range_to_python(operand.range), to_python(operand.constant),
                        to_python(operand.role));
}

nb::object argument_to_python(const fixed::Argument& argument) {
  return nb::make_tuple(to_python(argument.role), to_python(argument.input),
                        to_python(argument.constant));
}

nb::object layer_to_python(const fixed::LayerInfo& layer) {
  return nb::make_tuple(
      to_python(layer.name), to_python(layer.op), layer.opset, to_tuple(layer.attrs),
      to_tuple(layer.arguments, argument_to_python), to_tuple(layer.inputs, operand_to_python),
      to_tuple(layer.outputs, operand_to_python), range_to_python(layer.peak), layer.is_index,
      layer.rescale, to_python(layer.clamp), to_python(to_string(layer.verdict)),
      to_python(layer.observed_bits), to_python(layer.error));
}

nb::object result_to_python(const fixed::QuantizeResult& result) {
  nb::dict ranges;
  for (const auto& [name, range] : result.input_ranges) {
    ranges[to_python(name)] = nb::make_tuple(range.lower, range.upper);
  }
  nb::dict sizes;
  for (const auto& [name, size] : result.max_sizes) sizes[to_python(name)] = size;
  return nb::make_tuple(to_python(result.model), scheme_to_python(result.scheme),
                        to_tuple(result.layers, layer_to_python), result.is_proven(), ranges, sizes,
                        to_python(result.error), to_tuple(result.warnings));
}

}  // namespace

fixed::Scheme as_scheme(nb::handle scheme) {
  return {as_integer(scheme.attr("base")), as_int32(scheme.attr("exponent")),
          fixed::parse_rounding_mode(as_text(scheme.attr("rounding"))),
          as_int32(scheme.attr("max_bits"))};
}

nb::object scheme_to_python(const fixed::Scheme& scheme) {
  return nb::make_tuple(scheme.base, scheme.exponent, to_python(to_string(scheme.rounding)),
                        scheme.max_bits);
}

nb::object description_to_python(const fixed::Description& description) {
  const auto port = [](const fixed::RealPort& real) {
    return nb::make_tuple(to_python(real.name), to_python(real.dtype), to_python(real.mask_limit));
  };
  return nb::make_tuple(scheme_to_python(description.scheme), description.float_io,
                        to_tuple(description.inputs, port), to_tuple(description.outputs, port));
}

int as_power(size_t power) {
  if (power != 1 && power != 2) throw nb::value_error("`power` is 1 or 2");
  return static_cast<int>(power);
}

fixed::Range as_range(nb::handle pair) {
  const nb::tuple ends = as_pair(pair);
  const fixed::Range range{as_bound(ends[0], -fixed::Range::kNoBound),
                           as_bound(ends[1], fixed::Range::kNoBound)};
  if (range.lower > range.upper) throw nb::value_error("the range starts above its end");
  return range;
}

nb::object range_to_python(const fixed::Range& range) {
  return nb::make_tuple(bound_to_python(range.lower, range.lower <= -fixed::Range::kNoBound),
                        bound_to_python(range.upper, range.upper >= fixed::Range::kNoBound));
}

void bind_fixed(nb::module_& module) {
  nb::class_<fixed::QuantizeResult>(module, "Quantized", nb::is_final())
      .def("fields", result_to_python)
      .def("export_layers", export_result);
  module.def("quantize", quantize_model);
  module.def("validate_scheme", [](nb::handle scheme) { as_scheme(scheme).validate(); });
  module.def("describe_fixed", [](nb::handle model) {
    const auto description = fixed::read_description(read<Model>(model));
    return description ? description_to_python(*description) : nb::none();
  });
}

}  // namespace onnxkit::python

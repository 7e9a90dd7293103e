#include "report/datum_report.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <limits>

#include "onnxkit/tensor/elements.h"
#include "report/units.h"
#include "support/strings.h"

namespace onnxkit::report {
namespace {

constexpr uint64_t kShownElements = 4;
// A multiple of 8, so that a piece of packed elements starts at a byte.
constexpr uint64_t kSummarizedAtOnce = uint64_t{1} << 16;

// Of the finite elements, where there are any.
struct ElementSummary {
  std::optional<double> least;
  std::optional<double> most;
  std::optional<double> mean;
  uint64_t not_finite = 0;
};

bool has_real_elements(const Datum& datum) {
  return datum.kind == Datum::Kind::kTensor && datum.array.dtype() != DataType::kString &&
         !is_complex(datum.array.dtype());
}

Ref<Tensor> piece_of(const Array& array, uint64_t first, uint64_t most) {
  const uint64_t count = std::min(most, array.element_count() - first);
  const Bytes bytes =
      array.bytes().subspan(byte_size(array.dtype(), first), byte_size(array.dtype(), count));
  return Tensor::from_buffer(array.dtype(), {static_cast<int64_t>(count)}, {bytes, array.owner()});
}

ElementSummary summarize_elements(const Datum& datum) {
  ElementSummary summary;
  if (!has_real_elements(datum)) return summary;
  const uint64_t count = datum.array.element_count();
  double least = std::numeric_limits<double>::infinity();
  double most = -least;
  long double sum = 0;
  for (uint64_t first = 0; first < count; first += kSummarizedAtOnce) {
    for (const double value : to_doubles(*piece_of(datum.array, first, kSummarizedAtOnce))) {
      if (!std::isfinite(value)) {
        ++summary.not_finite;
        continue;
      }
      least = std::min(least, value);
      most = std::max(most, value);
      sum += value;
    }
  }
  if (summary.not_finite == count) return summary;
  const auto mean = static_cast<double>(sum / static_cast<long double>(count - summary.not_finite));
  return {least, most, mean, summary.not_finite};
}

std::string number_text(double value, DataType dtype) {
  return is_floating_point(dtype) ? strformat("{:.5g}", value) : strformat("{:.0f}", value);
}

std::string first_elements(const Array& array) {
  std::vector<std::string> texts;
  const uint64_t count = std::min(array.element_count(), kShownElements);
  for (uint64_t i = 0; i < count; ++i) {
    if (array.dtype() == DataType::kString) {
      texts.push_back(quote(array.strings()[i]));
    } else if (array.dtype() == DataType::kInt64) {
      texts.push_back(std::to_string(array.values<int64_t>()[i]));
    } else if (array.dtype() == DataType::kUint64) {
      texts.push_back(std::to_string(array.values<uint64_t>()[i]));
    } else {
      texts.push_back(number_text(to_doubles(*piece_of(array, 0, count))[i], array.dtype()));
    }
  }
  std::string text;
  for (const std::string& item : texts) text += (text.empty() ? "" : ", ") + item;
  return count < array.element_count() ? text + ", ..." : text;
}

}  // namespace

Cell summary_cell(const Datum& datum) {
  if (datum.kind == Datum::Kind::kMap) {
    return strformat("{} to {}", describe(datum.items.at(0)), describe(datum.items.at(1)));
  }
  if (!datum.items.empty()) return "the first is " + describe(datum.items.front());
  const Array& array = datum.array;
  if (datum.kind != Datum::Kind::kTensor || is_complex(array.dtype())) return "";
  const ElementSummary summary = summarize_elements(datum);
  if (!summary.mean || array.element_count() <= kShownElements) {
    return {first_elements(array), summary.not_finite > 0 ? Tone::kBad : Tone::kPlain};
  }
  const std::string text =
      strformat("{} to {}, mean {:.5g}", number_text(*summary.least, array.dtype()),
                number_text(*summary.most, array.dtype()), *summary.mean);
  if (summary.not_finite == 0) return text;
  return {strformat("{}; {} not finite", text, format_count(summary.not_finite)), Tone::kBad};
}

Json datum_json(std::string_view name, const Datum& datum, bool is_generated) {
  // In the order of Datum::Kind.
  constexpr std::array<std::string_view, 4> kKinds = {"none", "tensor", "sequence", "map"};
  const bool is_tensor = datum.kind == Datum::Kind::kTensor;
  const ElementSummary summary = summarize_elements(datum);
  Json length;
  if (datum.kind == Datum::Kind::kSequence) length = datum.items.size();
  if (datum.kind == Datum::Kind::kMap) length = datum.items.at(0).array.element_count();
  return Json::object(
      {{"name", name},
       {"kind", kKinds.at(static_cast<size_t>(datum.kind))},
       {"dtype", is_tensor ? Json(to_string(datum.array.dtype())) : Json()},
       {"shape", is_tensor ? Json::array(datum.array.dims(), std::identity()) : Json()},
       {"length", length},
       {"min", summary.least},
       {"max", summary.most},
       {"mean", summary.mean},
       {"not_finite", summary.not_finite},
       {"generated", is_generated}});
}

}  // namespace onnxkit::report

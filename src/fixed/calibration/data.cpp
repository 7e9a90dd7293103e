#include "fixed/calibration/data.h"

#include <algorithm>

#include "onnxkit/runtime/inputs.h"
#include "onnxkit/tensor/elements.h"
#include "runtime/model_parts.h"
#include "runtime/port_checks.h"
#include "support/nearest_name.h"
#include "support/strings.h"

namespace onnxkit::fixed {
namespace {

using runtime::input_ports;
using runtime::Port;

// Every inner value of a run is in memory at once, so a batch stays within both of these.
constexpr int64_t kMostSamplesInRun = 32;
constexpr uint64_t kMostElementsInRun = uint64_t{1} << 18;
// An integer is likely to be a token, which the model turns into a long vector.
constexpr uint64_t kElementsPerToken = 512;

const Port& port_named(std::span<const Port> ports, std::string_view name) {
  const auto found = std::ranges::find(ports, name, &Port::name);
  if (found != ports.end()) return *found;
  std::vector<std::string_view> names;
  for (const Port& port : ports) names.push_back(port.name);
  throw ArgumentError(unknown_name_message("input", name, names));
}

const Array& tensor_for(const Port& port, const Datum& datum) {
  if (datum.kind != Datum::Kind::kTensor || !datum.array.place().is_cpu() ||
      bit_width(datum.array.dtype()) < 8) {
    throw ArgumentError(strformat("input {} must be an array of numbers on the CPU, not {}",
                                  quote(port.name), describe(datum)));
  }
  return datum.array;
}

void check_run(std::span<const Port> ports, const Feeds& run) {
  for (const auto& [name, datum] : run) {
    const Port& port = port_named(ports, name);
    runtime::check_input(port, tensor_for(port, datum));
  }
  for (const Port& port : ports) {
    if (runtime::is_required(port) && !run.contains(port.name)) runtime::throw_missing_input(port);
  }
  runtime::NamedSizes(ports).check([&](size_t index) {
    const auto found = run.find(ports[index].name);
    return found == run.end() ? nullptr : &found->second.array;
  });
}

// NumPy makes float64 and int64 unless it is told otherwise, so another width is no mistake.
Array with_type_of(const Port& port, const Array& array) {
  const DataType wanted = port.type->dtype();
  const bool are_floats = is_floating_point(wanted) && is_floating_point(array.dtype());
  const bool are_integers = is_integer(wanted) && is_integer(array.dtype());
  if (wanted == array.dtype() || !(are_floats || are_integers)) return array;
  const std::vector<double> values = to_doubles(*array.to_tensor());
  const Ref<Tensor> converted = from_doubles(wanted, array.dims(), values);
  const bool is_kept = are_floats || (to_doubles(*converted) == values &&
                                      to_int64s(*converted) == to_int64s(*array.to_tensor()));
  if (!is_kept) {
    throw ArgumentError(strformat("input {} is {}, and its {} values cannot be converted to that",
                                  quote(port.name), to_string(wanted), to_string(array.dtype())));
  }
  return Array::from_tensor(*converted);
}

// The data for one input, and how it is shared out among the runs.
struct Column {
  const Port* port;
  Array array;
  int64_t rows_in_run = 0;  // Of the first axis. With 0, each run gets the whole array.
  bool drops_axis = false;

  int64_t rows() const { return array.dims().front(); }
  int64_t run_count() const { return (rows() + rows_in_run - 1) / rows_in_run; }

  Array part(int64_t run) const {
    if (rows_in_run == 0) return array;
    const int64_t first = run * rows_in_run;
    std::vector<int64_t> dims(array.dims().begin(), array.dims().end());
    dims.front() = std::min(rows_in_run, rows() - first);
    if (drops_axis) dims.erase(dims.begin());
    std::byte* start = array.bytes().data() + first * (array.byte_size() / rows());
    return Array::borrow(array.dtype(), dims, start, array.owner());
  }
};

// Cuts it where the model cannot take it whole.
Column column_for(const Port& port, const Datum& datum) {
  Column column{&port, with_type_of(port, tensor_for(port, datum))};
  const Shape* shape = port.shape.get();
  const size_t rank = column.array.dims().size();
  if (!shape || rank == 0) return column;
  if (rank == shape->rank() + 1) {
    column.rows_in_run = 1;
    column.drops_axis = true;
  } else if (rank == shape->rank()) {
    const int64_t batch = shape->dim(0).number();
    if (batch <= 0 || batch == column.rows()) return column;
    if (column.rows() % batch != 0) {
      throw ArgumentError(strformat("input {} takes {} samples at a time, and {} is no multiple",
                                    quote(port.name), batch, column.rows()));
    }
    column.rows_in_run = batch;
  }
  return column;
}

bool has_open_first_axis(const Shape* shape) {
  return shape && shape->rank() > 0 && !shape->dim(0).is_static();
}

// The inputs whose first axis is a batch of any size; none if cutting could change their meaning.
std::vector<Column*> find_batched(const Model& model, std::vector<Column>& columns) {
  for (const Value* output : model.graph().outputs()) {
    if (output->shape() && !has_open_first_axis(output->shape())) return {};
  }
  std::vector<Column*> batched;
  for (Column& column : columns) {
    const Shape* shape = column.port->shape.get();
    if (!shape || column.rows_in_run > 0 || column.array.dims().size() != shape->rank()) return {};
    if (shape->is_static()) continue;
    if (!has_open_first_axis(shape)) return {};
    batched.push_back(&column);
    const Dim& batch = batched.front()->port->shape->dim(0);
    if (shape->dim(0) != batch || column.rows() != batched.front()->rows()) return {};
    if (!batch.is_unknown() && std::ranges::count(shape->dims(), batch) > 1) return {};
  }
  return batched;
}

void cut_into_batches(const std::vector<Column*>& batched) {
  uint64_t elements = 1;
  for (const Column* column : batched) {
    if (column->rows() == 0) continue;
    const uint64_t weight = is_floating_point(column->array.dtype()) ? 1 : kElementsPerToken;
    elements = std::max(elements, weight * column->array.element_count() / column->rows());
  }
  const auto fitting = static_cast<int64_t>(kMostElementsInRun / elements);
  for (Column* column : batched) {
    column->rows_in_run = std::clamp<int64_t>(fitting, 1, kMostSamplesInRun);
  }
}

int64_t count_runs(const std::vector<Column>& columns) {
  const bool are_all_empty = std::ranges::all_of(columns, [](const Column& column) {
    return column.rows_in_run == 0 || column.array.element_count() == 0;
  });
  const Column* first = nullptr;
  for (const Column& column : columns) {
    if (column.rows_in_run == 0) continue;

    if (column.rows() == 0 || are_all_empty) {
      throw ArgumentError(strformat("input {} has no samples", quote(column.port->name)));
    }
    if (!first) first = &column;
    if (column.run_count() != first->run_count()) {
      throw ArgumentError(strformat("input {} has data for {} runs, but input {} for {}",
                                    quote(first->port->name), first->run_count(),
                                    quote(column.port->name), column.run_count()));
    }
  }
  return first ? first->run_count() : 1;
}

std::vector<Feeds> split_into_runs(const Model& model, const Feeds& data) {
  const std::vector<Port> ports = input_ports(model);
  std::vector<Column> columns;
  for (const auto& [name, datum] : data) {
    const bool is_for_only_input =
        name.empty() && data.size() == 1 && std::ranges::count_if(ports, runtime::is_required) == 1;
    columns.push_back(column_for(is_for_only_input
                                     ? *std::ranges::find_if(ports, runtime::is_required)
                                     : port_named(ports, name),
                                 datum));
  }
  cut_into_batches(find_batched(model, columns));
  std::vector<Feeds> runs;
  for (int64_t index = 0, count = count_runs(columns); index < count; ++index) {
    Feeds& run = runs.emplace_back();
    for (const Column& column : columns) run.emplace(column.port->name, column.part(index));
    check_run(ports, run);
  }
  return runs;
}

}  // namespace

void check_calibration(const Model& model, std::span<const Feeds> runs) {
  const std::vector<Port> ports = input_ports(model);
  for (size_t index = 0; index < runs.size(); ++index) {
    try {
      check_run(ports, runs[index]);
    } catch (const ArgumentError& error) {
      throw ArgumentError(strformat("run {} of the calibration data does not fit the model: {}",
                                    index + 1, error.what()));
    }
  }
}

std::vector<Feeds> split_calibration(const Model& model, const Feeds& data) {
  try {
    return split_into_runs(model, data);
  } catch (const ArgumentError& error) {
    throw ArgumentError(strformat("the calibration data does not fit the model: {}", error.what()));
  }
}

std::vector<Feeds> load_calibration(const Model& model, const std::filesystem::path& path) {
  return split_calibration(model, runtime::load_inputs(model, {{path}}));
}

}  // namespace onnxkit::fixed

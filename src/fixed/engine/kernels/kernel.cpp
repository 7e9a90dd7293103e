#include "fixed/engine/kernels/kernel.h"

#include <algorithm>

#include "onnxkit/fixed/range.h"
#include "onnxkit/tensor/elements.h"
#include "ops/facts.h"
#include "ops/size_knowledge.h"
#include "support/strings.h"

namespace onnxkit::fixed::exact {
namespace {

struct OwnKernel {
  Kernel kernel;
  bool is_arithmetic;
};

const OwnKernel* find_own_kernel(OpId op) {
  static const auto kTable = [] {
    HashMap<OpId, OwnKernel> table;
    const auto add = [&](Span<KernelEntry> entries, bool computes) {
      for (const auto& [type, kernel] : entries) table[OpId("", type)] = {kernel, computes};
    };
    add(arithmetic_kernels(), true);
    add({{"MatMul", matmul}, {"CumSum", cumulative_sum}}, true);
    add(choice_kernels(), false);
    add(indexing_kernels(), false);
    add(movement_kernels(), false);
    return table;
  }();
  const auto found = kTable.find(op);
  return found == kTable.end() ? nullptr : &found->second;
}

View narrow_to(Workspace& space, const View& wide, DataType dtype) {
  const View source = dense(space, wide);
  const Range range = Range::of_type(dtype);
  View result = allocate(space, dtype, wide.dims);
  const int64_t width = result.width();
  for (int64_t i = 0, count = result.count(); i < count; ++i) {
    if (!range.contains(Range::of(source.as()[i]))) {
      throw Overflow(strformat("gives a value that does not fit in {}", to_string(dtype)));
    }
    std::memcpy(result.data + (i * width), source.as() + i, width);
  }
  return result;
}

void run_arithmetic(Call& call, Kernel kernel) {
  const DataType dtype = call.input(0).dtype;
  const size_t operands = kernel == cumulative_sum ? 1 : call.inputs.size();
  for (size_t i = 1; i < operands; ++i) {
    if (call.input(i).dtype != dtype) throw ShapeError("its inputs differ in type");
  }
  std::vector<View> widened(dtype == DataType::kInt64 ? 0 : operands);
  for (size_t i = 0; i < widened.size(); ++i) {
    widened[i] = widen(call.space, call.input(i));
    call.inputs[i] = &widened[i];
  }
  kernel(call);
  if (!widened.empty()) call.outputs[0] = narrow_to(call.space, call.outputs[0], dtype);
}

}  // namespace

bool can_run(OpId op) { return find_own_kernel(op) || has_kernel(op); }

bool is_arithmetic(const Node& node) {
  constexpr auto kOthers = std::to_array<std::string_view>(
      {"BitCast", "BitShift", "Cast", "CastLike", "Pow", "PRelu", "ReduceL1", "ReduceL2",
       "ReduceMean", "ReduceProd", "ReduceSum", "ReduceSumSquare", "Sum"});
  const OwnKernel* own = find_own_kernel(node.op());
  return (own && own->is_arithmetic) || std::ranges::count(kOthers, node.op().type()) > 0 ||
         node.find_attr("reduction");
}

void run_node(Call& call) {
  call.outputs.resize(call.node.outputs().size());
  const OwnKernel* own = find_own_kernel(call.node.op());
  if (own && own->is_arithmetic) {
    if (is_integer(call.input(0).dtype)) return run_arithmetic(call, own->kernel);
  } else if (own && own->kernel(call)) {
    return;
  }
  run_general(call);
}

void conclude(const Tally& tally, View& result) {
  if (tally.divides_by_zero) throw CannotEvaluate("it divides by zero");
  if (tally.overflows) throw Overflow("gives a value that does not fit in 64 bits");
  tally.describe(result);
}

View widen(Workspace& space, const View& view) {
  if (view.is_int64()) return dense(space, view);
  if (!is_integer(view.dtype)) {
    throw ShapeError(strformat("it needs integers, not {}", to_string(view.dtype)));
  }
  Sizes values = to_int64s(*to_array(space, view).to_tensor());
  if (!is_signed(view.dtype) && std::ranges::any_of(values, [](int64_t x) { return x < 0; })) {
    throw Overflow("reads a value that does not fit in int64");
  }
  return to_view(space, Array::borrow(DataType::kInt64, view.dims, values.data()));
}

Inference::Inference(const Call& call, size_t first_read)
    : call_(call),
      facts_(call.inputs.size()),
      inputs_(call.inputs.size()),
      outputs_(call.outputs.size()) {
  for (size_t i = 0; i < facts_.size(); ++i) {
    if (!call.has_input(i)) continue;
    const View& view = call.input(i);
    facts_[i] = i < first_read ? Fact::tensor(view.dtype, Dims(view.dims.begin(), view.dims.end()))
                               : fact_of_constant(*to_array(call.space, view).to_tensor());
    inputs_[i] = &facts_[i];
  }
  detail::SizeKnowledge sizes(false);
  sizes.set_node(&call.node);
  ShapeContext context(this->call(), outputs_, sizes);
  call.op.rule(context);
  for (size_t i = 0; i < outputs_.size(); ++i) call.op.complete_type(context, i, outputs_[i]);
}

OpCall Inference::call() const noexcept {
  return {call_.node, call_.op.opset, call_.op.schema, inputs_, call_.node.attrs()};
}

std::vector<const Fact*> Inference::outputs() const {
  std::vector<const Fact*> facts;
  facts.reserve(outputs_.size());
  for (const Fact& fact : outputs_) facts.push_back(&fact);
  return facts;
}

}  // namespace onnxkit::fixed::exact

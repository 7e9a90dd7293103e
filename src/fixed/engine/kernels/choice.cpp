// Comparisons, logic and selection, none of which can overflow.

#include <algorithm>
#include <functional>

#include "fixed/engine/kernels/elementwise.h"

namespace onnxkit::fixed::exact {
namespace {

bool has_types(const Call& call, Span<DataType> dtypes) {
  return std::ranges::equal(call.inputs, dtypes, {}, &View::dtype);
}

template <typename Test>
bool compare(Call& call) {
  return has_types(call, {DataType::kInt64, DataType::kInt64}) &&
         map_elements<Flag, int64_t, int64_t>(call,
                                              [](int64_t a, int64_t b) { return Test()(a, b); });
}

template <typename Join>
bool join_flags(Call& call) {
  return has_types(call, {DataType::kBool, DataType::kBool}) &&
         map_elements<Flag, Flag, Flag>(call,
                                        [](Flag a, Flag b) { return Join()(a != 0, b != 0); });
}

bool invert_flags(Call& call) {
  return has_types(call, {DataType::kBool}) &&
         map_elements<Flag, Flag>(call, [](Flag a) { return a == 0; });
}

bool where(Call& call) {
  return has_types(call, {DataType::kBool, DataType::kInt64, DataType::kInt64}) &&
         map_elements<int64_t, Flag, int64_t, int64_t>(call, [](Flag flag, int64_t a, int64_t b) {
           const int64_t mask = -int64_t{flag != 0};
           return (a & mask) | (b & ~mask);
         });
}

bool cast_flags(Call& call) {
  return has_types(call, {DataType::kBool}) && call.attrs().dtype_attr("to") == DataType::kInt64 &&
         map_elements<int64_t, Flag>(call, [](Flag flag) { return flag != 0; });
}

}  // namespace

View elementwise_result(const Call& call, DataType dtype) {
  Sizes dims;
  for (const View* input : call.inputs) dims = broadcast_dims(dims, input->dims);
  for (const View* input : call.expiring) {
    if (input->dtype == dtype && input->dims == dims && input->owner.use_count() == 1 &&
        input->is_dense()) {
      return *input;
    }
  }
  return allocate(call.space, dtype, std::move(dims));
}

Span<KernelEntry> choice_kernels() {
  static constexpr auto kEntries = std::to_array<KernelEntry>({
      {"And", join_flags<std::bit_and<>>},
      {"Cast", cast_flags},
      {"Equal", compare<std::equal_to<>>},
      {"Greater", compare<std::greater<>>},
      {"GreaterOrEqual", compare<std::greater_equal<>>},
      {"Less", compare<std::less<>>},
      {"LessOrEqual", compare<std::less_equal<>>},
      {"Not", invert_flags},
      {"Or", join_flags<std::bit_or<>>},
      {"Where", where},
      {"Xor", join_flags<std::bit_xor<>>},
  });
  return kEntries;
}

}  // namespace onnxkit::fixed::exact

#pragma once

#include <tuple>
#include <type_traits>
#include <utility>

#include "fixed/engine/kernels/kernel.h"

// A result may lie exactly on an operand, which a compiler's own test for overlap would not allow.
#ifdef __clang__
#define ONNXKIT_INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#else
#define ONNXKIT_INDEPENDENT _Pragma("GCC ivdep")
#endif

namespace onnxkit::fixed::exact {

/// Bools are bytes here, since a model's may be other than 0 and 1.
using Flag = uint8_t;

template <typename Function, typename Out, typename... In>
struct MapLoop {
  template <int kVectorBytes>
  ONNXKIT_INLINE static void run(Function function, int64_t count, Tally* total, Out* out,
                                 const In*... in) {
    Tally tally = *total;
    ONNXKIT_INDEPENDENT
    for (int64_t i = 0; i < count; ++i) {
      Out result;
      if constexpr (std::is_invocable_v<Function, In..., Tally&>) {
        result = function(in[i]..., tally);
      } else {
        result = static_cast<Out>(function(in[i]...));
      }
      if constexpr (sizeof(Out) > 1) tally.digits |= digits_of(result);
      out[i] = result;
    }
    *total = tally;
  }
};

/// For the broadcast of all the inputs. It is the memory of an expiring one if that fits.
View elementwise_result(const Call& call, DataType dtype);

/// Sets the output to `function` of the inputs' elements. A function that can fail takes a Tally
/// as its last argument.
template <typename Out, typename... In, typename Function>
bool map_elements(Call& call, Function function) {
  View result = elementwise_result(call, sizeof(Out) > 1 ? DataType::kInt64 : DataType::kBool);
  [&]<size_t... kIndex>(std::index_sequence<kIndex...>) {
    const std::tuple<Source<In>...> sources{Source<In>(call.input(kIndex), result.dims)...};
    const auto run_chunk = [&](int64_t first, int64_t count, Tally& tally) {
      std::array<Chunk, sizeof...(In)> spare;
      run_vectorized<MapLoop<Function, Out, In...>>(
          function, count, &tally, result.as<Out>() + first,
          std::get<kIndex>(sources).read(first, count, spare[kIndex])...);
    };
    conclude(for_chunks(call.space, result.count(), run_chunk), result);
  }(std::index_sequence_for<In...>());
  return call.give(std::move(result));
}

}  // namespace onnxkit::fixed::exact

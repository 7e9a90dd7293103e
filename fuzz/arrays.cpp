// Files of arrays. What is saved of them must load, with the same names and elements.

#include "onnxkit/format/arrays.h"

#include <algorithm>
#include <fstream>

#include "onnxkit/tensor/compare.h"
#include "target.h"

namespace onnxkit::fuzz {
namespace {

bool same_datum(const Datum& a, const Datum& b) {
  if (a.kind != b.kind) return false;
  if (a.kind != Datum::Kind::kTensor) return std::ranges::equal(a.items, b.items, same_datum);
  return same_content(*a.array.to_tensor(), *b.array.to_tensor());
}

void round_trip_arrays(std::string_view input, std::string_view file_name) {
  const std::filesystem::path path = scratch_file(file_name);
  expect((std::ofstream(path, std::ios::binary) << input).flush().good(), "the input is written");
  std::vector<NamedDatum> arrays;
  if (!accepts([&] { save_arrays(arrays = load_arrays(path), path); })) return;
  const auto same = [](const NamedDatum& a, const NamedDatum& b) {
    return a.name == b.name && same_datum(a.datum, b.datum);
  };
  expect(std::ranges::is_permutation(arrays, load_arrays(path), same),
         "arrays that are saved and loaded are the same");
}

}  // namespace

void safetensors(std::string_view input) { round_trip_arrays(input, "input.safetensors"); }
void npy(std::string_view input) { round_trip_arrays(input, "input.npy"); }
void npz(std::string_view input) { round_trip_arrays(input, "input.npz"); }

}  // namespace onnxkit::fuzz

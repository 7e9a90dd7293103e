#include "runtime/values.h"

#include <algorithm>
#include <array>
#include <map>
#include <mutex>

#include "onnxkit/format/text.h"
#include "runtime/session_state.h"
#include "support/strings.h"

namespace onnxkit::runtime {
namespace {

// Up to float4e2m1 the C API numbers the types as ONNX does. It gained these in another order.
constexpr int kFirstReorderedType = 24;
constexpr std::array kReorderedTypes{DataType::kUint2, DataType::kInt2, DataType::kFloat8E8M0};

DataType from_ort_element_type(ONNXTensorElementDataType type) {
  if (type < kFirstReorderedType) return static_cast<DataType>(type);
  const auto index = static_cast<size_t>(type - kFirstReorderedType);
  if (index < kReorderedTypes.size()) return kReorderedTypes[index];
  throw RuntimeError(strformat("ONNX Runtime's element type {} is not known", int{type}));
}

OrtAllocator* default_allocator() {
  OrtAllocator* allocator = nullptr;
  check_status(ort().GetAllocatorWithDefaultOptions(&allocator));
  return allocator;
}

Owned<OrtValue> to_ort_strings(const Array& array) {
  auto value =
      ort_create<OrtValue>(ort().CreateTensorAsOrtValue, default_allocator(), array.dims().data(),
                           array.dims().size(), ONNX_TENSOR_ELEMENT_DATA_TYPE_STRING);
  size_t index = 0;
  // FillStringTensor would stop at a zero byte.
  for (const std::string& text : array.strings()) {
    char* buffer = nullptr;
    check_status(
        ort().GetResizedStringTensorElementBuffer(value.get(), index++, text.size(), &buffer));
    std::ranges::copy(text, buffer);
  }
  return value;
}

// The C API cannot make one, but a model can.
Owned<OrtValue> empty_ort_sequence(DataType dtype) {
  const Session session(*parse_model(strformat(R"(<ir_version: 8, opset_import: ["" : 11]>
                                                  g () => (seq({}[]) s) {{
                                                    s = SequenceEmpty <dtype = {}> ()
                                                  }})",
                                               to_string(dtype), static_cast<int>(dtype))),
                        {.intra_op_threads = 1});
  const char* name = "s";
  return ort_create<OrtValue>(ort().Run, session.state()->session.get(), nullptr, nullptr, nullptr,
                              size_t{0}, &name, size_t{1});
}

Array from_ort_strings(const OrtValue& value, Span<int64_t> dims) {
  std::vector<std::string> strings(element_count(dims));
  for (size_t i = 0; i < strings.size(); ++i) {
    size_t length = 0;
    check_status(ort().GetStringTensorElementLength(&value, i, &length));
    strings[i].resize(length);
    check_status(ort().GetStringTensorElement(&value, length, i, strings[i].data()));
  }
  return Array::from_strings(dims, std::move(strings));
}

Place place_of(const OrtValue& value) {
  const OrtMemoryInfo* info = nullptr;
  check_status(ort().GetTensorMemoryInfo(&value, &info));
  OrtMemoryInfoDeviceType device = OrtMemoryInfoDeviceType_CPU;
  ort().MemoryInfoGetDeviceType(info, &device);
  OrtMemType memory = OrtMemTypeDefault;
  check_status(ort().MemoryInfoGetMemType(info, &memory));
  if (device == OrtMemoryInfoDeviceType_CPU || memory != OrtMemTypeDefault) return {};
  int id = 0;
  check_status(ort().MemoryInfoGetId(info, &id));
  return Place::cuda(id);
}

Array from_ort_tensor(Owned<OrtValue> value) {
  const OrtApi& api = ort();
  const auto info = ort_create<OrtTensorTypeAndShapeInfo>(api.GetTensorTypeAndShape, value.get());
  ONNXTensorElementDataType type = ONNX_TENSOR_ELEMENT_DATA_TYPE_UNDEFINED;
  size_t rank = 0;
  check_status(api.GetTensorElementType(info.get(), &type));
  check_status(api.GetDimensionsCount(info.get(), &rank));
  std::vector<int64_t> dims(rank);
  check_status(api.GetDimensions(info.get(), dims.data(), rank));
  if (type == ONNX_TENSOR_ELEMENT_DATA_TYPE_STRING) return from_ort_strings(*value, dims);
  void* data = nullptr;
  check_status(api.GetTensorMutableData(value.get(), &data));
  const Place place = place_of(*value);
  return Array::borrow(from_ort_element_type(type), dims, data, std::move(value), place);
}

std::vector<Datum> items_of(const OrtValue& value) {
  size_t count = 0;
  check_status(ort().GetValueCount(&value, &count));
  std::vector<Datum> items;
  items.reserve(count);
  for (size_t i = 0; i < count; ++i) {
    items.push_back(from_ort_value(
        ort_create<OrtValue>(ort().GetValue, &value, static_cast<int>(i), default_allocator())));
  }
  return items;
}

}  // namespace

ONNXTensorElementDataType ort_element_type(DataType dtype) {
  if (static_cast<int>(dtype) < kFirstReorderedType) {
    return static_cast<ONNXTensorElementDataType>(dtype);
  }
  const auto* found = std::ranges::find(kReorderedTypes, dtype);
  if (found == kReorderedTypes.end()) {
    throw RuntimeError(strformat("ONNX Runtime has no tensors of {}", to_string(dtype)));
  }
  return static_cast<ONNXTensorElementDataType>(kFirstReorderedType +
                                                (found - kReorderedTypes.begin()));
}

const OrtMemoryInfo& ort_memory_info(Place place) {
  const auto create = [](const char* name, int id) {
    return ort_create<OrtMemoryInfo>(ort().CreateMemoryInfo, name, OrtDeviceAllocator, id,
                                     OrtMemTypeDefault)
        .release();
  };
  if (place.is_cpu()) {
    static const OrtMemoryInfo& cpu = *create("Cpu", 0);
    return cpu;
  }
  static std::mutex mutex;
  static auto& by_device = *new std::map<int, const OrtMemoryInfo*>;
  const std::scoped_lock lock(mutex);
  const OrtMemoryInfo*& info = by_device[place.id];
  if (!info) info = create("Cuda", place.id);
  return *info;
}

Owned<OrtValue> to_ort_value(const Array& array) {
  if (array.dtype() == DataType::kString) return to_ort_strings(array);
  return ort_create<OrtValue>(ort().CreateTensorWithDataAsOrtValue, &ort_memory_info(array.place()),
                              array.data(), static_cast<size_t>(array.byte_size()),
                              array.dims().data(), array.dims().size(),
                              ort_element_type(array.dtype()));
}

Owned<OrtValue> to_ort_value(const Datum& datum, const Type& type) {
  if (datum.kind == Datum::Kind::kNone) return nullptr;
  if (datum.kind == Datum::Kind::kTensor) return to_ort_value(datum.array);
  if (datum.items.empty()) return empty_ort_sequence(type.dtype());
  std::vector<Owned<OrtValue>> items;
  std::vector<const OrtValue*> pointers;
  for (const Datum& item : datum.items) {
    items.push_back(to_ort_value(item, type));
    if (!items.back()) throw ArgumentError("ONNX Runtime has no sequences of optionals");
    pointers.push_back(items.back().get());
  }
  return ort_create<OrtValue>(ort().CreateValue, pointers.data(), pointers.size(),
                              datum.kind == Datum::Kind::kMap ? ONNX_TYPE_MAP : ONNX_TYPE_SEQUENCE);
}

Datum from_ort_value(Owned<OrtValue> value) {
  int has_value = 0;
  if (value) check_status(ort().HasValue(value.get(), &has_value));
  if (has_value == 0) return {};
  ONNXType kind = ONNX_TYPE_UNKNOWN;
  check_status(ort().GetValueType(value.get(), &kind));
  if (kind == ONNX_TYPE_TENSOR) return from_ort_tensor(std::move(value));
  if (kind == ONNX_TYPE_SEQUENCE) return Datum::sequence(items_of(*value));
  if (kind != ONNX_TYPE_MAP) throw RuntimeError("sparse and opaque outputs are not supported");
  std::vector<Datum> lists = items_of(*value);
  return Datum::map(std::move(lists.at(0).array), std::move(lists.at(1).array));
}

bool overlap(const Datum& datum, const Array& array) noexcept {
  for (const Datum& item : datum.items) {
    if (overlap(item, array)) return true;
  }
  const auto first = reinterpret_cast<uintptr_t>(datum.array.data());
  const auto second = reinterpret_cast<uintptr_t>(array.data());
  return datum.array.place() == array.place() &&
         std::max(first, second) <
             std::min(first + datum.array.byte_size(), second + array.byte_size());
}

}  // namespace onnxkit::runtime

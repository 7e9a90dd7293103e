#include "analysis/check/tensors.h"

#include <algorithm>

#include "analysis/check/encoding.h"
#include "format/fields.h"
#include "format/wire_reader.h"
#include "onnxkit/support/error.h"
#include "support/strings.h"
#include "tensor/sparse_positions.h"
#include "tensor/storages.h"

namespace onnxkit::checking {
namespace {

// Each IR version added the element types that follow those of the version before.
int64_t first_ir_version_with(DataType dtype) {
  if (dtype <= DataType::kComplex128) return 0;
  if (dtype <= DataType::kBfloat16) return 4;
  if (dtype <= DataType::kFloat8E5M2FNUZ) return 9;
  if (dtype <= DataType::kInt4) return 10;
  if (dtype <= DataType::kFloat4E2M1) return 11;
  if (dtype <= DataType::kFloat8E8M0) return 12;
  if (dtype <= DataType::kInt2) return 13;
  return 14;
}

// Loading keeps data that is out of place among the unknown fields.
bool has_stray_data(const Tensor& tensor) {
  namespace f = field::tensor;
  for (WireReader in(tensor.unknown_fields()); in.next();) {
    const bool is_data =
        in.field() >= f::kFloatData && in.field() <= f::kUint64Data && in.field() != f::kName;
    if (is_data && !in.bytes().empty()) return true;
  }
  return false;
}

}  // namespace

std::string element_type_fault(DataType dtype, int64_t ir_version) {
  if (dtype == DataType::kUndefined) return "no element type";
  if (!is_known(dtype)) {
    return strformat("element type {}, which onnxkit does not know", static_cast<int32_t>(dtype));
  }
  const int64_t needed = first_ir_version_with(dtype);
  if (ir_version < 1 || ir_version >= needed) return {};
  return strformat("element type {}, which needs IR version {}, but the model has version {}",
                   to_string(dtype), needed, ir_version);
}

void TensorCheck::check(const Site& site, const Tensor& tensor, const Subject& subject) {
  const std::string fault = element_type_fault(tensor.dtype(), reporter_.model().ir_version);
  if (!fault.empty()) {
    reporter_.add(rule::kElementType, site, strformat("{} has {}", subject(), fault));
  }
  if (!has_utf8_notes(tensor)) {
    reporter_.add(rule::kEncoding, site,
                  strformat("{} has a doc string or metadata that is not UTF-8", subject()));
  }
  if (tensor.sparse()) {
    check_sparse(site, tensor, subject);
  } else {
    check_stored(site, tensor, subject);
  }
}

void TensorCheck::check_sparse(const Site& site, const Tensor& tensor, const Subject& subject) {
  const auto report = [&](std::string_view fault) {
    reporter_.add(rule::kSparseTensor, site, strformat("{}: {}", subject(), fault));
  };
  const SparseData& data = *tensor.sparse();
  if (tensor.dims().empty() || tensor.element_count() == 0) {
    report("a sparse tensor cannot be a scalar or empty");
  }
  check_stored(site, *data.values, subject);
  if (!data.indices) return;
  check_stored(site, *data.indices, subject);
  if (data.indices->dtype() != DataType::kInt64) {
    report(strformat("its indices are {}, and must be int64", to_string(data.indices->dtype())));
  } else if (!data.indices->external() && !tensor.dims().empty()) {
    try {
      flat_positions(tensor.dims(), data);
    } catch (const FormatError& error) {
      report(error.what());
    }
  }
}

void TensorCheck::check_stored(const Site& site, const Tensor& tensor, const Subject& subject) {
  if (is_known(tensor.dtype()) && has_stray_data(tensor)) {
    reporter_.add(rule::kTensorData, site,
                  strformat("{} has data in a field that it does not use", subject()));
  }
  const ExternalStorage* storage = opens_files_ ? external_storage_of(tensor) : nullptr;
  if (!storage) return;
  const std::shared_ptr<DataFolder> folder = storage->folder();
  const std::string& location = storage->reference().location;
  if (bad_files_.contains({folder.get(), location})) return;

  const Rule* at_stake = &rule::kDataFile;
  try {
    folder->open(location);
    at_stake = &rule::kDataRange;
    storage->range();
  } catch (const Error& error) {
    bad_files_.emplace(folder.get(), location);
    reporter_.add(*at_stake, site, strformat("{}: {}", subject(), error.what()));
  }
}

}  // namespace onnxkit::checking

#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "format/text/scanner.h"
#include "format/wire_writer.h"

namespace onnxkit::text {

/// The type that was read last. It has to be held back, because only what follows a type shows
/// whether it declares a value or starts a tensor.
class ParsedType {
 public:
  void read(Scanner& in);

  /// The TypeProto.
  std::string_view encoded() noexcept { return out_.structure(); }
  /// Where it starts in the text.
  size_t position() const noexcept { return position_; }

  /// Whether it is a dense tensor's type with a number for each dimension. The next two have a
  /// meaning only then.
  bool is_sized_tensor() const noexcept { return is_sized_tensor_; }
  DataType dtype() const noexcept { return dtype_; }
  const std::vector<int64_t>& dims() const noexcept { return dims_; }

 private:
  void type(Scanner& in, size_t depth);
  void element(Scanner& in, uint32_t field, size_t depth);
  void element_type(Scanner& in, uint32_t field);
  void tensor(Scanner& in);
  void dim(Scanner& in);
  void opaque(Scanner& in);

  WireWriter out_;
  size_t position_ = 0;
  bool is_sized_tensor_ = false;
  DataType dtype_ = DataType::kUndefined;
  std::vector<int64_t> dims_;
};

}  // namespace onnxkit::text

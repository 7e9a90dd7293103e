#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "onnxkit/ir/type.h"
#include "onnxkit/support/annotated.h"

namespace onnxkit::text {

/// What the syntax cannot hold, and a model can do without.
enum class Loss : uint8_t {
  kDocString,
  kMetadata,
  kDenotation,
  kQuantizationAnnotation,
  kDeviceConfiguration,
  kUnknownField,
  kNanPayload,
  kBoolByte,
  kLabel,
};

/// Keeps track of what printing leaves out.
class Losses {
 public:
  /// A file has to read back as the same model. Text for people has to be printed come what may.
  explicit Losses(bool for_file) noexcept : for_file_(for_file) {}
  bool for_file() const noexcept { return for_file_; }

  void note(Loss loss, uint64_t count = 1) noexcept { counts_[static_cast<size_t>(loss)] += count; }
  void note_annotations(const Annotated& object) noexcept;
  void note_metadata(const Annotated& object) noexcept;
  void note_unknown_fields(std::string_view fields) noexcept;
  /// Not of the types nested in it.
  void note_annotations(const Type& type) noexcept;
  void note_annotations(const Shape& shape) noexcept;

  /// For something that the syntax cannot hold and the model needs. For a file, throws FormatError.
  void refuse(std::string_view what) const;
  /// The same for a fault that no format takes.
  void refuse_broken(std::string_view fault) const;

  /// One for each kind of loss that was noted.
  std::vector<std::string> warnings() const;

 private:
  bool for_file_;
  std::array<uint64_t, static_cast<size_t>(Loss::kLabel) + 1> counts_{};
};

}  // namespace onnxkit::text

#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>

namespace onnxkit {

/// Names an operator or a function by domain, type and overload.
///
/// The strings are interned for the life of the process, so making one takes a lock and a look-up,
/// while copying, comparing and hashing cost as much as for a pointer. The domains "" and "ai.onnx"
/// compare equal, but each keeps its spelling.
class OpId {
 public:
  /// A standard operator.
  OpId(const char* type) : OpId("", type) {}
  OpId(std::string_view domain, std::string_view type, std::string_view overload = {});

  std::string_view domain() const noexcept { return entry_->domain; }
  std::string_view type() const noexcept { return entry_->type; }
  std::string_view overload() const noexcept { return entry_->overload; }

  bool in_standard_domain() const noexcept { return entry_->canonical->domain.empty(); }
  /// Whether this is the standard operator of that name.
  bool is(std::string_view standard_type) const noexcept {
    return type() == standard_type && in_standard_domain() && overload().empty();
  }

  friend bool operator==(OpId a, OpId b) noexcept {
    return a.entry_->canonical == b.entry_->canonical;
  }
  size_t hash() const noexcept { return std::hash<const void*>()(entry_->canonical); }

 private:
  struct Entry {
    std::string domain;
    std::string type;
    std::string overload;
    const Entry* canonical;
  };

  const Entry* entry_;
};

/// "" for "ai.onnx", and any other domain unchanged.
inline std::string_view canonical_domain(std::string_view domain) noexcept {
  return domain == "ai.onnx" ? std::string_view() : domain;
}

/// "Relu", "com.microsoft.Gelu" or "local.F:overload". Not escaped.
std::string to_string(OpId op);

}  // namespace onnxkit

template <>
struct std::hash<onnxkit::OpId> {
  size_t operator()(onnxkit::OpId op) const noexcept { return op.hash(); }
};

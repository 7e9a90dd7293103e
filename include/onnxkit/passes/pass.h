#pragma once

#include <cstddef>
#include <string>

#include "onnxkit/ir/model.h"
#include "onnxkit/support/error.h"

namespace onnxkit {

/// A pass failed, or a condition of it does not hold. The model may be partly changed.
class PassError : public Error {
 public:
  using Error::Error;
};

/// Something that changes a model in place.
class Pass {
 public:
  Pass() = default;
  Pass(const Pass&) = delete;
  Pass& operator=(const Pass&) = delete;
  virtual ~Pass() = default;

  /// Such as "eliminate-identities".
  virtual std::string name() const = 0;

  /// Checks the precondition, applies the pass and checks the postcondition. Returns the number of
  /// changes, which is 0 only if the model is as it was.
  size_t run(Model& model);

 protected:
  virtual size_t apply(Model& model) = 0;

  /// These throw to say that the condition does not hold, which run() reports as a PassError.
  virtual void check_precondition(const Model& /*model*/) const {}
  virtual void check_postcondition(const Model& /*model*/) const {}
};

}  // namespace onnxkit

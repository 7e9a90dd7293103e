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

/// What a pass requires does not hold. The model is unchanged.
class PreconditionError : public PassError {
 public:
  using PassError::PassError;
};

/// What a pass ensures does not hold after it ran.
class PostconditionError : public PassError {
 public:
  using PassError::PassError;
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
  ///
  /// An Error from the pass is thrown as a PassError with the cause nested in it, except that an
  /// IoError stays what it is.
  size_t run(Model& model);

 protected:
  virtual size_t apply(Model& model) = 0;

  /// These throw to say that the condition does not hold, which run() reports as a
  /// PreconditionError or a PostconditionError.
  virtual void check_precondition(const Model& /*model*/) const {}
  virtual void check_postcondition(const Model& /*model*/) const {}
};

}  // namespace onnxkit

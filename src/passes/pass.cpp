#include "onnxkit/passes/pass.h"

#include <exception>

#include "support/embedding.h"
#include "support/strings.h"

namespace onnxkit {

size_t Pass::run(Model& model) {
  poll_interrupt();
  try {
    check_precondition(model);
  } catch (const std::exception& error) {
    std::throw_with_nested(PreconditionError(strformat("{} cannot run: {}", name(), error.what())));
  }

  size_t changes = 0;
  try {
    changes = apply(model);
  } catch (const PassError&) {
    throw;
  } catch (const IoError&) {
    throw;
  } catch (const Error& error) {
    std::throw_with_nested(PassError(strformat("{} failed: {}", name(), error.what())));
  }

  try {
    check_postcondition(model);
  } catch (const std::exception& error) {
    std::throw_with_nested(
        PostconditionError(strformat("{} left a wrong model: {}", name(), error.what())));
  }
  return changes;
}

}  // namespace onnxkit

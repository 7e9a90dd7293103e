#include "with_model.h"

#include <exception>

#include "edits.h"
#include "foreign_tensor.h"
#include "native_call.h"
#include "onnxkit/passes/pass.h"

namespace onnxkit::python {
namespace {

// What Python code raised is never wrapped. Nor, if `bare`, is any other cause of a failure.
[[noreturn]] void rethrow_cause(const PassError& error, bool bare) {
  try {
    std::rethrow_if_nested(error);
  } catch (const nb::python_error&) {
    throw;
  } catch (const UnreadableTensor&) {
    throw;
  } catch (const std::exception&) {
    if (bare && !dynamic_cast<const PreconditionError*>(&error) &&
        !dynamic_cast<const PostconditionError*>(&error))
      throw;
  }
  throw;
}

}  // namespace

void with_model(nb::handle wrapper, bool bare_errors, const std::function<void(Model&)>& work) {
  auto& model = edit<Model>(wrapper);
  const EditLock lock(model);
  refresh_adapters(model);
  try {
    const NativeCall call(false);
    try {
      work(model);
    } catch (const PassError& error) {
      rethrow_cause(error, bare_errors);
    }
  } catch (...) {
    AutoNames::invalidate_all();
    publish_names(model);
    throw;
  }
  AutoNames::invalidate_all();
  publish_names(model);
}

}  // namespace onnxkit::python

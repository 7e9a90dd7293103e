#pragma once

#include "convert.h"
#include "onnxkit/fixed/handler.h"

namespace onnxkit::python {

/// From an onnxkit.fixed.Scheme. It is not validated.
fixed::Scheme as_scheme(nb::handle scheme);
/// These give the fields of the Python class, in order.
nb::object scheme_to_python(const fixed::Scheme& scheme);
nb::object description_to_python(const fixed::Description& description);

/// Of the scale. Raises ValueError unless it is 1 or 2.
int as_power(size_t power);

/// A pair of ints, with None for no bound.
fixed::Range as_range(nb::handle pair);
nb::object range_to_python(const fixed::Range& range);

/// What is behind a Layer of Python, which can outlive the native one. Converting an argument may
/// let the handler return on another thread, so layer() comes after that.
struct LayerCall {
  fixed::Layer& layer() const {
    const std::shared_ptr<fixed::Layer> open = lease.lock();
    if (!open)
      throw std::runtime_error("a Layer and its Terms work only until its handler returns");
    return *open;
  }

  std::weak_ptr<fixed::Layer> lease;
};

/// From an onnxkit.fixed.Handler, which must outlive the result.
fixed::Handler borrow_handler(nb::handle handler);

}  // namespace onnxkit::python

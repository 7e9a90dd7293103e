#include <array>
#include <cstring>

#include "define.h"
#include "foreign_tensor.h"
#include "onnxkit/fixed/engine.h"
#include "onnxkit/fixed/quantize.h"
#include "onnxkit/ops/call.h"
#include "onnxkit/passes/pass.h"
#include "onnxkit/runtime/library.h"
#include "onnxkit/support/error.h"

namespace onnxkit::python {
namespace {

// The classes of onnxkit._errors.
PyObject* errors_module = nullptr;

// The library's advice names the options of the command line.
constexpr auto kOptionNames = std::to_array<std::pair<const char*, const char*>>({
    {"pass --trust-dir ", "give load() trusted_dirs that include "},
    {"pass --allow-hard-links", "give load() allow_hard_links=True"},
    {"with --data-name", "with external_data"},
    {"lower --size-threshold", "lower size_threshold_bytes, or convert_attributes,"},
    {"--allow-unknown-rank", "allow_unknown_rank=True"},
    {"--separate-inputs", "share_inputs=False"},
    {"--side-by-side", "connect=[]"},
    {"with --connect", "with connect"},
    {"--input-range", "input_range"},
    {"or --calibration", "or calibration"},
    {"--max-size for", "max_sizes for"},
    {"--cap or --headroom", "cap or headroom"},
    {"--saturate", "saturate=True"},
    {"--scale-exponent", "scale_exponent"},
});

PyObject* message_of(const std::exception& error) {
  nb::object text = nb::steal(PyUnicode_DecodeUTF8(
      error.what(), static_cast<Py_ssize_t>(std::strlen(error.what())), "replace"));
  for (const auto& [option, parameter] : kOptionNames) {
    if (text.is_valid() && std::strstr(error.what(), option)) {
      text = nb::steal(PyObject_CallMethod(text.ptr(), "replace", "ss", option, parameter));
    }
  }
  return text.release().ptr();
}

void set_error(PyObject* type, const std::exception& error) {
  const nb::object message = nb::steal(message_of(error));
  if (message.is_valid()) PyErr_SetObject(type, message.ptr());
}

void set_own_error(const char* name, const std::exception& error) {
  const nb::object type = nb::steal(PyObject_GetAttrString(errors_module, name));
  if (type.is_valid()) set_error(type.ptr(), error);
}

void set_io_error(const IoError& error) {
  if (error.code() == 0) {
    set_own_error("DataFileError", error);
    return;
  }
  // OSError picks the subclass for the code, such as FileNotFoundError.
  const nb::object arguments = nb::steal(Py_BuildValue("(iN)", error.code(), message_of(error)));
  if (arguments.is_valid()) PyErr_SetObject(PyExc_OSError, arguments.ptr());
}

void set_overflow_error(const fixed::OverflowError& error) {
  const std::string& layer = error.layer();
  const nb::object raised = nb::steal(
      PyObject_CallMethod(errors_module, "LayerOverflowError", "NN", message_of(error),
                          PyUnicode_DecodeUTF8(layer.data(), static_cast<Py_ssize_t>(layer.size()),
                                               "surrogateescape")));
  if (raised.is_valid()) PyErr_SetObject(raised.type().ptr(), raised.ptr());
}

PyObject* type_of(nb::exception_type type) {
  switch (type) {
    case nb::exception_type::type_error:
      return PyExc_TypeError;
    case nb::exception_type::value_error:
      return PyExc_ValueError;
    case nb::exception_type::index_error:
      return PyExc_IndexError;
    case nb::exception_type::key_error:
      return PyExc_KeyError;
    case nb::exception_type::attribute_error:
      return PyExc_AttributeError;
    default:
      return PyExc_RuntimeError;
  }
}

}  // namespace

nb::object own_error(const char* name) { return nb::getattr(errors_module, name); }

void set_python_error() noexcept {
  try {
    throw;
  } catch (nb::python_error& error) {
    error.restore();
  } catch (const nb::builtin_exception& error) {
    set_error(type_of(error.type()), error);
  } catch (const UnreadableTensor& error) {
    error.restore();
  } catch (const ShapeError& error) {
    set_own_error("ShapeError", error);
  } catch (const ArgumentError& error) {
    set_error(PyExc_ValueError, error);
  } catch (const IoError& error) {
    set_io_error(error);
  } catch (const PreconditionError& error) {
    set_own_error("PreconditionError", error);
  } catch (const PostconditionError& error) {
    set_own_error("PostconditionError", error);
  } catch (const PassError& error) {
    set_own_error("PassError", error);
  } catch (const runtime::UnavailableError& error) {
    set_own_error("UnavailableError", error);
  } catch (const runtime::RuntimeError& error) {
    set_own_error("OnnxRuntimeError", error);
  } catch (const fixed::QuantizeError& error) {
    set_own_error("QuantizeError", error);
  } catch (const fixed::Unsupported& error) {
    set_own_error("UnsupportedError", error);
  } catch (const fixed::OverflowError& error) {
    set_overflow_error(error);
  } catch (const FormatError& error) {
    set_own_error("SerdeError", error);
  } catch (const LimitError& error) {
    set_own_error("LimitError", error);
  } catch (const std::bad_alloc&) {
    PyErr_NoMemory();
  } catch (const std::length_error&) {
    PyErr_NoMemory();
  } catch (const std::exception& error) {
    set_error(PyExc_RuntimeError, error);
  } catch (...) {
    PyErr_SetString(PyExc_SystemError, "an unknown C++ exception");
  }
}

void bind_errors(nb::module_& /*module*/) {
  errors_module = nb::module_::import_("onnxkit._errors").release().ptr();
  nb::register_exception_translator([](const std::exception_ptr& exception, void* /*payload*/) {
    try {
      std::rethrow_exception(exception);
    } catch (const Error&) {  // Those of other extension modules are not ours to translate.
      set_python_error();
    }
  });
}

}  // namespace onnxkit::python

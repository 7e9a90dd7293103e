#include "format/errors.h"

namespace onnxkit {

void rethrow_with_context(const std::string& where) {
  const auto extended = [&](const Error& error) { return where + ": " + error.what(); };
  try {
    throw;
  } catch (const IoError& error) {
    throw IoError(extended(error), error.code());
  } catch (const LimitError& error) {
    throw LimitError(extended(error));
  } catch (const WireError& error) {
    throw WireError(extended(error));
  } catch (const Error& error) {
    throw FormatError(extended(error));
  }
}

}  // namespace onnxkit

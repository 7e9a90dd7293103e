#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <string>

namespace onnxkit::test {

/// The message of the `Kind` that `action` throws. Fails the test if it throws none.
template <typename Kind>
std::string message_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const Kind& error) {
    return error.what();
  }
  ADD_FAILURE() << "no error was thrown";
  return {};
}

}  // namespace onnxkit::test

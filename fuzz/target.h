#pragma once

#include <filesystem>
#include <string_view>

#include "onnxkit/support/error.h"

// The targets, and what they share. Anything that a target throws is a fault, so each wraps in
// accepts() just the calls that may refuse their input.

namespace onnxkit::fuzz {

void wire(std::string_view input);
void text(std::string_view input);
void json(std::string_view input);
void textproto(std::string_view input);
void safetensors(std::string_view input);
void npy(std::string_view input);
void npz(std::string_view input);
void expression(std::string_view input);
void chain(std::string_view input);

/// False if `step` throws the library's own error.
template <typename Step>
bool accepts(const Step& step) {
  try {
    step();
    return true;
  } catch (const Error&) {
    return false;
  }
}

/// Stops the program as a fault, unless it holds.
void expect(bool holds, const char* promise);

/// In a folder that this process has to itself.
std::filesystem::path scratch_file(std::string_view name);

}  // namespace onnxkit::fuzz

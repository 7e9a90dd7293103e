#pragma once

#include <string>
#include <string_view>

namespace onnxkit::cli {

/// A script that completes the program's command lines, made from what the verbs declare. Throws
/// UsageError unless `shell` is bash or zsh.
std::string completion_script(std::string_view shell);

}  // namespace onnxkit::cli

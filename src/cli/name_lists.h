#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "onnxkit/passes/merge.h"

// Lists of value names. A name may hold any character, so `\,`, `\=` and `\\` stand for themselves.

namespace onnxkit::cli {

/// Appends the names of "a,b".
void append_value_names(std::vector<std::string>& names, std::string_view list);

/// Appends the pairs of "a=b,c=d", where "e" alone means "e=e". Throws UsageError.
void append_connections(std::vector<Connection>& connections, std::string_view list);

}  // namespace onnxkit::cli

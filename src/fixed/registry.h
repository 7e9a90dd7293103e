#pragma once

#include <vector>

#include "onnxkit/fixed/handler.h"
#include "support/hash_map.h"

namespace onnxkit::fixed {

using HandlerTable = HashMap<OpId, Handler, std::hash<OpId>>;

/// The built-in handlers, under the registered ones, under `own`.
HandlerTable handler_table(const std::vector<Handler>& own = {});

}  // namespace onnxkit::fixed

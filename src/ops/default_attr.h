#pragma once

#include "onnxkit/ops/schema.h"

namespace onnxkit {

/// A new attribute that holds the default; null if there is none.
Ref<Attr> default_attr(const AttrSpec& spec);

}  // namespace onnxkit

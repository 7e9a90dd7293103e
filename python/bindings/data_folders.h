#pragma once

#include <memory>
#include <string>

#include "tensor/storages.h"

// Folders for external tensors that Python code makes, moves or gives up on.

namespace onnxkit::python {

/// Under the default rules of LoadOptions. Such folders share the files that they have open, since
/// each tensor may come with a folder of its own.
std::shared_ptr<DataFolder> named_folder(const std::string& name);

/// One in which nothing can be opened.
std::shared_ptr<DataFolder> invalid_folder(const std::string& name);
bool is_invalid(const DataFolder& folder) noexcept;

}  // namespace onnxkit::python

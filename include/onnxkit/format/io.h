#pragma once

#include <filesystem>

#include "onnxkit/format/options.h"
#include "onnxkit/ir/model.h"

namespace onnxkit {

/// Opens a model. Its weights stay in their files, which are kept open and must not be written to
/// while the model is in use; replacing or deleting them is safe.
///
/// Throws IoError, FormatError or LimitError, with the file and the cause.
Ref<Model> load(const std::filesystem::path& path, const LoadOptions& options = {});

/// Saves a model, streaming its weights. The same model and options always give the same bytes.
///
/// Whatever happens, a kill included, `path` is afterwards the whole old model or the whole new
/// one. It may be the file that the model was loaded from. A save to another path that would
/// replace that file's data is refused. A symbolic link at `path` is replaced, not followed.
///
/// Values are saved by name: one that is read or listed without a name is refused, and names that
/// clash are written as they are (see check_structure()).
SaveResult save(const Model& model, const std::filesystem::path& path,
                const SaveOptions& options = {});

}  // namespace onnxkit

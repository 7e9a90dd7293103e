#include "format/unused_files.h"

#include <algorithm>
#include <set>

#include "format/arrays/byte_stream.h"
#include "format/data_files.h"
#include "format/safetensors/weights.h"
#include "ir/origins.h"
#include "support/staged_file.h"

namespace onnxkit {

namespace fs = std::filesystem;

namespace {

// A model may cite the shards of the checkpoint that it was exported from, which still needs its
// index. Their headers start with metadata, such as {"format": "pt"}, and ours have none.
bool may_be_checkpoint(const fs::path& shard) {
  const std::string start = strformat("{{\"{}\"", safetensors::kMetadataKey);
  try {
    const InputFile file(shard);
    arrays::FileStream in(file, safetensors::kLengthBytes, start.size());
    return in.read_text(start.size()) == start;
  } catch (const Error&) {
    return true;
  }
}

}  // namespace

std::vector<fs::path> unused_data_files(const Model& model, const fs::path& path,
                                        const std::vector<fs::path>& used) {
  const fs::path own = entry_path(path);
  std::set<fs::path> old;
  std::set<fs::path> of_others;
  for (const auto* origin : origins_of(model)) {
    const bool is_replaced = std::ranges::count(origin->model_paths, own.native()) > 0;
    (is_replaced ? old : of_others).insert(origin->data_paths.begin(), origin->data_paths.end());
  }
  for (const fs::path& file : of_others) old.erase(file);
  for (const fs::path& file : used) old.erase(entry_path(file));
  std::vector<fs::path> unused;
  for (const fs::path& file : old) {
    if (is_inside(file, own.parent_path()) && entry_exists(file)) {
      unused.push_back(path.parent_path() / file.lexically_relative(own.parent_path()));
    }
  }
  return unused;
}

void remove_index_of(const std::vector<fs::path>& unused, const fs::path& kept) {
  for (const fs::path& shard : unused) {
    const std::string name = shard.filename();
    const size_t number = name.rfind("-00001-of-");
    if (number == std::string::npos || !safetensors::is_file_name(name)) continue;
    if (may_be_checkpoint(shard)) continue;
    fs::path index = shard.parent_path() / name.substr(0, number);
    (index += safetensors::kExtension) += safetensors::kIndexSuffix;
    std::error_code ignored;  // The save has succeeded.
    if (kept.empty() || entry_path(index) != entry_path(kept)) fs::remove(index, ignored);
  }
}

}  // namespace onnxkit

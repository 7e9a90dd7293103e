#include "onnxkit/ir/op_id.h"

#include <deque>
#include <mutex>
#include <tuple>

#include "support/hash_map.h"

namespace onnxkit {

OpId::OpId(std::string_view domain, std::string_view type, std::string_view overload) {
  using Key = std::tuple<std::string_view, std::string_view, std::string_view>;
  struct Table {
    std::mutex mutex;
    std::deque<Entry> entries;
    HashMap<Key, const Entry*> index;

    const Entry* intern(const Key& key) {
      if (const auto found = index.find(key); found != index.end()) return found->second;
      const auto [spelling, name, variant] = key;
      const Entry* canonical = nullptr;
      if (canonical_domain(spelling) != spelling) {
        canonical = intern({canonical_domain(spelling), name, variant});
      }
      entries.push_back(
          {std::string(spelling), std::string(name), std::string(variant), canonical});
      Entry& entry = entries.back();
      if (!canonical) entry.canonical = &entry;
      index.emplace(Key{entry.domain, entry.type, entry.overload}, &entry);
      return &entry;
    }
  };
  // Never destroyed, so that an OpId stays valid while other statics are.
  static auto* const table = new Table;

  const std::scoped_lock lock(table->mutex);
  entry_ = table->intern({domain, type, overload});
}

std::string to_string(OpId op) {
  std::string text;
  if (!op.in_standard_domain()) text.append(op.domain()).push_back('.');
  text.append(op.type());
  if (!op.overload().empty()) text.append(":").append(op.overload());
  return text;
}

}  // namespace onnxkit

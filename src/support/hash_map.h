#pragma once

#include <ankerl/unordered_dense.h>

namespace onnxkit {

// Flat tables: several times quicker than the standard ones, but an insertion or a removal moves
// the entries. Until one is removed, they iterate in insertion order.
template <typename Key, typename Mapped, typename Hash = ankerl::unordered_dense::hash<Key>,
          typename Equal = std::equal_to<Key>>
using HashMap = ankerl::unordered_dense::map<Key, Mapped, Hash, Equal>;

template <typename Key, typename Hash = ankerl::unordered_dense::hash<Key>,
          typename Equal = std::equal_to<Key>>
using HashSet = ankerl::unordered_dense::set<Key, Hash, Equal>;

}  // namespace onnxkit

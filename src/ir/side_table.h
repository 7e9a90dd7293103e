#pragma once

#include <vector>

#include "support/ownership.h"

namespace onnxkit {

/// A `T` for every graph, node and value that is linked to `anchor`, at the cost of an array
/// look-up.
///
/// Creating one takes time linear in their number, so make one for a root graph, not for each
/// subgraph. Creating, linking or erasing an object invalidates it; moving nodes does not.
template <typename T>
class SideTable {
 public:
  explicit SideTable(const Object& anchor, const T& initial = T())
      : entries_(detail::Ownership::members(*detail::Ownership::group(anchor)).size(), initial) {}

  T& operator[](const Object& member) { return entries_[detail::Ownership::slot(member)]; }
  const T& operator[](const Object& member) const {
    return entries_[detail::Ownership::slot(member)];
  }

 private:
  std::vector<T> entries_;
};

}  // namespace onnxkit

#include "report/html/modules.h"

#include <algorithm>
#include <string_view>

#include "onnxkit/ir/value.h"
#include "report/html/numbers.h"
#include "support/hash_map.h"

namespace onnxkit::report::html {
namespace {

constexpr size_t kNowhere = std::string_view::npos;

// "['', 'layer1', 'layer1.0', 'relu']" ends with the module and then the call.
std::string_view module_in_scopes(std::string_view scopes) {
  const size_t end = scopes.rfind("', '");
  if (end == kNowhere) return {};
  scopes = scopes.substr(0, end);
  return scopes.substr(scopes.rfind('\'') + 1);
}

// In "/layer1/layer1.0/conv1/Conv", a member of a list repeats the list's name.
std::string module_in_name(std::string_view name) {
  std::string path;
  std::string_view parent;
  for (size_t end = 0; (end = name.find('/')) != kNowhere; name.remove_prefix(end + 1)) {
    const std::string_view part = name.substr(0, end);
    if (!parent.empty() && part.starts_with(parent) &&
        part.substr(parent.size()).starts_with('.')) {
      path += part.substr(parent.size());
    } else if (!part.empty()) {
      path.append(path.empty() ? "" : ".").append(part);
    }
    parent = part;
  }
  return path;
}

std::string_view ancestor(std::string_view path, size_t depth) {
  for (size_t i = 0; i < path.size(); ++i) {
    if (path[i] == '.' && --depth == 0) return path.substr(0, i);
  }
  return path;
}

std::vector<ModuleTotals> sum_at_depth(const std::vector<ModuleTotals>& modules, size_t depth) {
  std::vector<ModuleTotals> groups;
  HashMap<std::string_view, size_t> positions;
  for (const ModuleTotals& each : modules) {
    const auto [entry, is_new] = positions.try_emplace(ancestor(each.path, depth), groups.size());
    if (is_new) groups.push_back({std::string(entry->first)});
    ModuleTotals& group = groups[entry->second];
    group.nodes += each.nodes;
    accumulate(group.bytes, each.bytes);
    accumulate(group.macs, each.macs);
  }
  return groups;
}

bool one_holds_most(const std::vector<ModuleTotals>& groups) {
  uint64_t total = 0;
  uint64_t most = 0;
  for (const ModuleTotals& group : groups) {
    if (group.path.empty()) continue;
    total += group.nodes;
    most = std::max(most, group.nodes);
  }
  return most > total / 2;
}

}  // namespace

std::string module_of(const Node& node) {
  for (const Metadata::Entry& entry : node.metadata_props()) {
    if (entry.key == "pkg.torch.onnx.name_scopes")
      return std::string(module_in_scopes(entry.value));
  }
  if (std::string path = module_in_name(node.name()); !path.empty()) return path;
  for (const Value* input : node.inputs()) {
    if (!input || !input->is_initializer()) continue;
    const std::string_view name = input->name();
    if (const size_t dot = name.rfind('.'); dot != kNowhere)
      return std::string(name.substr(0, dot));
  }
  return {};
}

std::vector<ModuleTotals> group_modules(const std::vector<ModuleTotals>& modules) {
  constexpr size_t kDeepest = 8;
  constexpr size_t kReadable = 24;
  std::vector<ModuleTotals> groups = sum_at_depth(modules, 1);
  for (size_t depth = 2; depth <= kDeepest && groups.size() <= kReadable; ++depth) {
    std::vector<ModuleTotals> finer = sum_at_depth(modules, depth);
    if (finer.size() > kReadable && !one_holds_most(groups)) break;
    groups = std::move(finer);
  }
  return groups;
}

}  // namespace onnxkit::report::html

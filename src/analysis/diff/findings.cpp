#include "analysis/diff/findings.h"

#include <algorithm>

#include "analysis/diff/distance.h"
#include "support/strings.h"

namespace onnxkit::diffing {
namespace {

Change change_of(Id x, Id y) {
  if (x == kNone) return Change::kAdded;
  return y == kNone ? Change::kRemoved : Change::kChanged;
}

std::string where_of(const Pairing& pairing, Id x, Id y) {
  return x == kNone ? pairing.b().where(y) : pairing.a().where(x);
}

std::vector<PropertyDiff> node_details(const Pairing& pairing, Id x, Id y) {
  const Vertex& first = pairing.a()[x];
  const Vertex& second = pairing.b()[y];
  std::vector<PropertyDiff> details;
  if (first.label != second.label) {
    compare_settings(pairing.a().defaults.settings_of(*first.node, *first.importer),
                     pairing.b().defaults.settings_of(*second.node, *second.importer), details);
    std::ranges::stable_partition(details,
                                  [](const auto& each) { return each.what == "operator"; });
  }
  for (size_t i = 0; i < std::max(first.input_count, second.input_count); ++i) {
    if (!pairing.is_rewired(first.input(i), second.input(i))) continue;
    details.push_back(rewiring(pairing, strformat("input {}", i), first.input(i), second.input(i)));
  }
  if (details.empty() && first.input_count != second.input_count) {
    details.push_back(
        {"inputs", std::to_string(first.input_count), std::to_string(second.input_count)});
  }
  return details;
}

WeightDiff describe_weights(const Pairing& pairing, Id x, Id y) {
  WeightDiff weight{.change = change_of(x, y), .where = where_of(pairing, x, y)};
  const auto fill = [](const Vertex& vertex, std::string& name, std::string& type) {
    name = vertex.name();
    type = vertex.tensor ? type_text(*vertex.tensor) : "no data";
  };
  if (x != kNone) fill(pairing.a()[x], weight.name_a, weight.type_a);
  if (y != kNone) fill(pairing.b()[y], weight.name_b, weight.type_b);
  return weight;
}

// Lists a pair of weights that were not known to be equal, unless they turn out to be.
void judge(WeightDiff weight, const Tensor& tensor, const Distance& distance, ModelDiff& result) {
  if (distance.is_measured) {
    weight.elements = tensor.element_count();
    weight.differing = distance.beyond_tolerance;
    weight.largest_at = distance.largest_at;
    if (tensor.dtype() != DataType::kString) weight.largest_difference = distance.largest;
    result.largest_difference = std::max(result.largest_difference, distance.largest);
  }
  if (distance.is_measured && weight.differing == 0 && weight.type_a == weight.type_b) {
    ++result.same_weights;
    result.tolerated_weights += distance.unequal > 0 ? 1 : 0;
  } else {
    result.weights.push_back(std::move(weight));
  }
}

}  // namespace

std::string located(const Outline& outline, Id id, const std::string& what) {
  const std::string& where = outline.where(id);
  return where.empty() ? what : where + " > " + what;
}

PropertyDiff rewiring(const Pairing& pairing, std::string what, Edge x, Edge y) {
  PropertyDiff difference{std::move(what)};
  if (x.source != kNone) difference.a = pairing.a().name_of(x);
  if (y.source != kNone) difference.b = pairing.b().name_of(y);
  if (difference.b && difference.a == difference.b) *difference.b += " (another value)";
  return difference;
}

void list_nodes(const Pairing& pairing, ModelDiff& result) {
  for_each_of_kind(pairing, Kind::kNode, [&](Id x, Id y) {
    NodeDiff node{.change = change_of(x, y)};
    if (node.change == Change::kChanged) {
      node.details = node_details(pairing, x, y);
      if (node.details.empty()) {
        ++result.same_nodes;
        return;
      }
    }
    node.where = where_of(pairing, x, y);
    const auto fill = [](const Vertex& vertex, std::string& op, std::string& name) {
      op = to_string(vertex.node->op());
      name = vertex.name();
    };
    if (x != kNone) fill(pairing.a()[x], node.op_a, node.name_a);
    if (y != kNone) fill(pairing.b()[y], node.op_b, node.name_b);
    result.nodes.push_back(std::move(node));
  });
}

void list_weights(const Pairing& pairing, const DiffOptions& options, ModelDiff& result) {
  const auto tensors_of = [&](Id x, Id y) -> std::optional<TensorPair> {
    if (x == kNone || y == kNone || !pairing.a()[x].tensor || !pairing.b()[y].tensor) return {};
    return TensorPair{pairing.a()[x].tensor, pairing.b()[y].tensor};
  };
  std::vector<Pair> suspects;
  std::vector<TensorPair> tensors;
  for_each_of_kind(pairing, Kind::kWeight, [&](Id x, Id y) {
    if (x == kNone || y == kNone) {
      // The tensor of an attribute comes and goes with that, which is listed.
      if (!(x == kNone ? pairing.b()[y] : pairing.a()[x]).is_part()) suspects.push_back({x, y});
    } else if (pairing.a()[x].content == pairing.b()[y].content) {
      ++result.same_weights;
    } else {
      suspects.push_back({x, y});
      if (const auto pair = tensors_of(x, y)) tensors.push_back(*pair);
    }
  });

  const auto distances = measure(tensors, options.absolute_tolerance, options.threads);
  auto distance = distances.begin();
  for (const auto [x, y] : suspects) {
    WeightDiff weight = describe_weights(pairing, x, y);
    if (const auto pair = tensors_of(x, y)) {
      judge(std::move(weight), *pair->a, *distance++, result);
    } else {
      result.weights.push_back(std::move(weight));
    }
  }
}

}  // namespace onnxkit::diffing

#include <algorithm>

#include "onnxkit/analysis/shapes.h"
#include "onnxkit/ir/traversal.h"
#include "onnxkit/ir/unique_names.h"
#include "onnxkit/support/error.h"
#include "passes/surgery/merge_steps.h"
#include "passes/surgery/value_names.h"
#include "support/strings.h"

namespace onnxkit::surgery {
namespace {

// Replaces each named dimension that the main graph and its subgraphs declare.
void map_dims(const Model& model, const std::function<Dim(const Dim&)>& replace) {
  for_each_graph(model.graph(), [&](const Graph& graph) {
    for_each_definition(graph, [&](const Value& value) {
      Shape* shape = value.shape();
      for (size_t axis = 0; shape && axis < shape->rank(); ++axis) {
        const Dim& dim = shape->dim(axis);
        if (dim.is_name() && !dim.is_unknown()) shape->set_dim(axis, replace(dim));
      }
    });
  });
}

// A name such as "2*seq" as an expression, and any other as one symbol.
Expr read_size(std::string_view name) {
  try {
    const Expr size = Expr::parse(name);
    return size.symbols().empty() ? Expr::symbol(name) : size;
  } catch (const Error&) {
    return Expr::symbol(name);
  }
}

// Each text is parsed once, however many values have it.
HashSet<std::string> dim_names(const Model& model) {
  HashSet<std::string> names;
  map_dims(model, [&](const Dim& dim) {
    if (names.emplace(dim.name()).second) {
      for (const std::string& symbol : read_size(dim.name()).symbols()) names.insert(symbol);
    }
    return dim;
  });
  return names;
}

// What the joints say about the named sizes of the two models.
class SizeTies {
 public:
  void tie(const Joint& joint, const Fact& inferred) {
    const Value& kept = *joint.kept;
    const Type* wanted_type = joint.replaced->type();
    const Ref<Type> type = kept.type() ? Ref<Type>(kept.type()) : inferred.type();
    if (type && wanted_type && !(*type == *wanted_type)) refuse(joint, "the types differ");

    const Shape* wanted = joint.replaced->shape();
    if (!wanted) return;
    if (!kept.shape() && kept.is_graph_input())
      joint.kept->set_shape(Shape::create(std::vector<Dim>(wanted->rank())));
    if (!kept.shape() && !inferred.shape) return;
    const size_t rank = kept.shape() ? kept.shape()->rank() : inferred.shape->size();
    if (rank != wanted->rank())
      refuse(joint, strformat("the ranks are {} and {}", rank, wanted->rank()));
    for (size_t axis = 0; axis < rank; ++axis) {
      Dim given = kept.shape() ? kept.shape()->dim(axis) : Dim();
      if (!given.is_static() && inferred.shape && inferred.shape->size() == rank) {
        if (const auto number = (*inferred.shape)[axis].number()) given = *number;
      }
      tie_axis(joint, axis, given, wanted->dim(axis));
    }
  }

  // The second model may rely on a size that it fixes, so the first must no longer accept others.
  void pin_first(const Model& first) const {
    if (first_numbers_.empty()) return;
    map_dims(first, [&](const Dim& dim) {
      const auto found = first_numbers_.find(std::string(dim.name()));
      return found == first_numbers_.end() ? dim : Dim(found->second);
    });
  }

  void rename_second(const Model& first, const Model& second) {
    in_first_ = dim_names(first);
    for (const std::string& name : in_first_) fresh_.reserve(name);
    for (const std::string& name : dim_names(second)) fresh_.reserve(name);
    map_dims(second, [&](const Dim& dim) { return Dim(new_name(std::string(dim.name()))); });
  }

 private:
  void tie_axis(const Joint& joint, size_t axis, const Dim& given, const Dim& wanted) {
    const auto require_equal = [&](int64_t a, int64_t b) {
      if (a != b) refuse(joint, strformat("axis {} would be both {} and {}", axis, a, b));
    };
    const auto pin = [&](HashMap<std::string, int64_t>& numbers, const Dim& name, const Dim& size) {
      const auto entry = numbers.try_emplace(std::string(name.name()), size.number()).first;
      require_equal(entry->second, size.number());
    };
    if (wanted.is_unknown()) return;
    if (given.is_unknown()) {
      if (wanted.is_static() && joint.kept->is_graph_input())
        joint.kept->shape()->set_dim(axis, wanted);
    } else if (given.is_static() && wanted.is_static()) {
      require_equal(given.number(), wanted.number());
    } else if (given.is_static()) {
      pin(second_numbers_, wanted, given);
    } else if (wanted.is_static()) {
      pin(first_numbers_, given, wanted);
    } else {
      new_names_.try_emplace(std::string(wanted.name()), given.name());
      if (given != wanted) return;
      // Halves of one model may have only "batch*seq" between them.
      for (const std::string& symbol : read_size(given.name()).symbols()) {
        new_names_.try_emplace(symbol, symbol);
      }
    }
  }

  std::string new_symbol(const std::string& name) {
    const auto [entry, is_new] = new_names_.try_emplace(name, name);
    if (is_new && in_first_.contains(name)) entry->second = fresh_.generate(name);
    return entry->second;
  }

  std::string new_name(const std::string& name) {
    if (const auto found = new_names_.find(name); found != new_names_.end()) return found->second;
    const Expr size = read_size(name);
    if (!size.name().empty()) return new_symbol(name);
    const Expr renamed = size.substitute([&](std::string_view symbol) {
      return std::optional(read_size(new_symbol(std::string(symbol))));
    });
    std::string text = renamed == size ? name : to_string(renamed);
    if (renamed.is_unknown() || text.find('`') != std::string::npos) text = "?";
    return new_names_[name] = text;
  }

  [[noreturn]] static void refuse(const Joint& joint, std::string_view cause) {
    const auto declared = [](const Value& value) {
      return strformat("{} ({})", quote(value.name()),
                       escape(to_string(value.type(), value.shape())));
    };
    throw ArgumentError(strformat(
        "{} of the first model cannot feed {} of the second: {}{}", declared(*joint.kept),
        declared(*joint.replaced), cause,
        joint.kept->is_graph_output() ? "" : "; --separate-inputs keeps such inputs apart"));
  }

  HashMap<std::string, int64_t> first_numbers_;
  HashMap<std::string, int64_t> second_numbers_;
  Renames new_names_;  // For those of the second model.
  HashSet<std::string> in_first_;
  UniqueNames fresh_;
};

}  // namespace

void unify_types(Model& first, Model& second, const std::vector<Joint>& joints) {
  std::vector<Fact> inferred;
  {
    const ShapeAnalysis analysis(first);
    for (const Joint& joint : joints) inferred.push_back(analysis[*joint.kept]);
  }
  SizeTies ties;
  for (size_t i = 0; i < joints.size(); ++i) ties.tie(joints[i], inferred[i]);
  ties.rename_second(first, second);
  ties.pin_first(first);
}

}  // namespace onnxkit::surgery

#include <algorithm>
#include <array>
#include <deque>
#include <mutex>

#include "onnxkit/ops/schema.h"
#include "onnxkit/support/error.h"
#include "ops/schema_table.h"
#include "ops/type_strings.h"
#include "support/hash_map.h"
#include "support/strings.h"

namespace onnxkit {
namespace {

struct SchemaRegistry {
  struct Operator {
    std::vector<const Schema*> versions;  // Oldest first.
    bool is_builtin = false;
  };

  // Never destroyed: schemas last as long as the process, and a rule may hold a Python object.
  static SchemaRegistry& instance() {
    static auto* const registry = new SchemaRegistry;
    return *registry;
  }

  // Reads a built-in operator from the table the first time that it is asked for.
  Operator& entry(OpId op) {
    if (const auto found = operators.find(op); found != operators.end()) return found->second;
    Operator made;
    for (Schema& schema : make_builtin_schemas(op)) {
      made.versions.push_back(&storage.emplace_back(std::move(schema)));
      made.is_builtin = true;
    }
    return operators.emplace(op, std::move(made)).first->second;
  }

  std::mutex mutex;
  std::deque<Schema> storage;
  HashMap<OpId, Operator> operators;
};

// Throws for a schema that contradicts itself, and respells its types as the built-in ones are.
class SchemaValidator {
 public:
  explicit SchemaValidator(Schema& schema) : schema_(schema) {}

  void run() {
    if (schema_.op.type().empty()) refuse("it has no name");
    if (schema_.since_version < 1) refuse("versions start at 1");
    for (TypeConstraint& constraint : schema_.constraints) {
      if (schema_.find_constraint(constraint.name) != &constraint) {
        refuse(strformat("two type constraints are named {}", quote(constraint.name)));
      }
      if (constraint.name.empty() || constraint.allowed.empty()) {
        refuse("a type constraint needs a name and at least one type");
      }
      for (std::string& type : constraint.allowed) respell(type, "is not a type");
    }
    validate(schema_.inputs);
    validate(schema_.outputs);
    for (const AttrSpec& attr : schema_.attrs) validate(attr);
  }

 private:
  [[noreturn]] void refuse(std::string_view why) const {
    throw ArgumentError(strformat("cannot register {}: {}", quote(to_string(schema_.op)), why));
  }

  void respell(std::string& type, std::string_view otherwise) const {
    std::string spelling = type_string(fact_of_type_string(type));
    if (spelling.empty()) refuse(strformat("{} {}", quote(type), otherwise));
    type = std::move(spelling);
  }

  void validate(std::vector<Parameter>& parameters) const {
    for (Parameter& parameter : parameters) {
      if (parameter.arity == Arity::kVariadic && &parameter != &parameters.back()) {
        refuse(strformat("{} is variadic but not the last", quote(parameter.name)));
      }
      if (!parameter.type.empty() && !schema_.find_constraint(parameter.type)) {
        respell(parameter.type, "is neither a type nor one of its type constraints");
      }
    }
  }

  void validate(const AttrSpec& attr) const {
    // In the order of the alternatives of AttrSpec::Default.
    constexpr std::array kDefaultTypes = {AttrType::kUndefined, AttrType::kInt,  AttrType::kFloat,
                                          AttrType::kString,    AttrType::kInts, AttrType::kFloats,
                                          AttrType::kStrings};
    if (attr.name.empty()) refuse("an attribute has no name");
    if (schema_.find_attr(attr.name) != &attr) {
      refuse(strformat("two attributes are named {}", quote(attr.name)));
    }
    const AttrType given = kDefaultTypes[attr.default_value.index()];
    if (given == AttrType::kUndefined) return;
    if (attr.is_required) {
      refuse(strformat("the attribute {} is required but has a default", quote(attr.name)));
    }
    if (given != attr.type) {
      refuse(strformat("the attribute {} is of type {} but its default is of type {}",
                       quote(attr.name), to_string(attr.type), to_string(given)));
    }
  }

  Schema& schema_;
};

}  // namespace

const Schema* find_schema(OpId op, int64_t opset) {
  if (opset > newest_opset(op.domain()).value_or(opset)) return nullptr;
  SchemaRegistry& registry = SchemaRegistry::instance();
  const std::scoped_lock lock(registry.mutex);
  const auto& versions = registry.entry(op).versions;
  const auto later = std::ranges::upper_bound(versions, opset, {}, &Schema::since_version);
  return later == versions.begin() ? nullptr : *(later - 1);
}

std::vector<const Schema*> all_schemas() {
  SchemaRegistry& registry = SchemaRegistry::instance();
  const std::scoped_lock lock(registry.mutex);
  for (const OpId op : builtin_operators()) registry.entry(op);
  std::vector<const Schema*> schemas;
  for (const auto& [op, entry] : registry.operators) {
    schemas.insert(schemas.end(), entry.versions.begin(), entry.versions.end());
  }
  // The order must not depend on which operators were asked for before.
  std::ranges::sort(schemas, {}, [](const Schema* schema) {
    return std::tuple(canonical_domain(schema->op.domain()), schema->op.type(),
                      schema->op.overload(), schema->since_version);
  });
  return schemas;
}

void register_operator(Schema schema) {
  SchemaValidator(schema).run();
  SchemaRegistry& registry = SchemaRegistry::instance();
  const std::scoped_lock lock(registry.mutex);
  auto& [versions, is_builtin] = registry.entry(schema.op);
  if (is_builtin) {
    throw ArgumentError(
        strformat("cannot register {}: ONNX defines it", quote(to_string(schema.op))));
  }
  const Schema* added = &registry.storage.emplace_back(std::move(schema));
  const auto place =
      std::ranges::lower_bound(versions, added->since_version, {}, &Schema::since_version);
  if (place != versions.end() && (*place)->since_version == added->since_version) {
    *place = added;
  } else {
    versions.insert(place, added);
  }
}

bool unregister_operator(OpId op) {
  SchemaRegistry& registry = SchemaRegistry::instance();
  const std::scoped_lock lock(registry.mutex);
  auto& [versions, is_builtin] = registry.entry(op);
  if (is_builtin || versions.empty()) return false;
  versions.clear();
  return true;
}

}  // namespace onnxkit

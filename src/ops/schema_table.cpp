// The schemas are kept as text, which is quick to compile and costs nothing until it is read. An
// operator has a line for each version, with lists of words between the bars:
//
//     version|inputs|outputs|attributes|constraints
//
//     version      13, or 13! if deprecated
//     parameter    name:type, then :? if optional, or :*N for at least N of one type, :~N of any
//     attribute    name:number of its type, then :! if required, or :=default,default...
//     constraint   name:index in kTypeSetRows

#include "ops/schema_table.h"

#include <algorithm>
#include <charconv>
#include <type_traits>
#include <utility>

namespace onnxkit {
namespace {

struct DomainRow {
  const char* domain;
  int64_t newest_version;
};

struct OperatorRow {  // Sorted by domain and type.
  const char* domain;
  const char* type;
  const char* versions;
};

struct TypeSetRow {
  const char* types;
};

#include "ops/schema_table.inc"

// Removes the text up to the first separator, or all of it, and returns that.
std::string_view take_until(std::string_view& text, char separator) {
  const std::string_view head = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(head.size() + 1, text.size()));
  return head;
}

template <typename T>
T read_scalar(std::string_view text) {
  if constexpr (std::is_same_v<T, std::string>) {
    return T(text);
  } else {
    T number{};
    std::from_chars(text.data(), text.data() + text.size(), number);
    return number;
  }
}

template <typename T>
std::vector<T> read_list(std::string_view text, char separator, T (*read)(std::string_view)) {
  std::vector<T> items;
  while (!text.empty()) items.push_back(read(take_until(text, separator)));
  return items;
}

Parameter read_parameter(std::string_view text) {
  Parameter parameter;
  parameter.name = take_until(text, ':');
  parameter.type = take_until(text, ':');
  if (text == "?") {
    parameter.arity = Arity::kOptional;
  } else if (!text.empty()) {
    parameter.arity = Arity::kVariadic;
    parameter.is_homogeneous = text.front() == '*';
    parameter.min_count = read_scalar<size_t>(text.substr(1));
  }
  return parameter;
}

AttrSpec::Default read_default(AttrType type, std::string_view text) {
  switch (type) {
    case AttrType::kInt:
      return read_scalar<int64_t>(text);
    case AttrType::kFloat:
      return read_scalar<double>(text);
    case AttrType::kString:
      return std::string(text);
    case AttrType::kInts:
      return read_list(text, ',', read_scalar<int64_t>);
    case AttrType::kFloats:
      return read_list(text, ',', read_scalar<double>);
    case AttrType::kStrings:
      return read_list(text, ',', read_scalar<std::string>);
    default:
      return {};
  }
}

AttrSpec read_attr_spec(std::string_view text) {
  AttrSpec spec;
  spec.name = take_until(text, ':');
  spec.type = static_cast<AttrType>(read_scalar<int32_t>(take_until(text, ':')));
  spec.is_required = text == "!";
  if (text.starts_with('=')) spec.default_value = read_default(spec.type, text.substr(1));
  return spec;
}

TypeConstraint read_constraint(std::string_view text) {
  TypeConstraint constraint;
  constraint.name = take_until(text, ':');
  std::string_view types = kTypeSetRows[read_scalar<size_t>(text)].types;
  constraint.allowed = read_list(take_until(types, '\n'), ';', read_scalar<std::string>);
  return constraint;
}

Schema read_schema(OpId op, std::string_view line) {
  const std::string_view version = take_until(line, '|');
  return {.op = op,
          .since_version = read_scalar<int64_t>(version),
          .inputs = read_list(take_until(line, '|'), ' ', read_parameter),
          .outputs = read_list(take_until(line, '|'), ' ', read_parameter),
          .attrs = read_list(take_until(line, '|'), ' ', read_attr_spec),
          .constraints = read_list(line, ' ', read_constraint),
          .is_deprecated = version.ends_with('!'),
          .shape_rule = {}};
}

}  // namespace

std::vector<OpId> builtin_operators() {
  std::vector<OpId> ops;
  for (const OperatorRow& row : kOperatorRows) ops.emplace_back(row.domain, row.type);
  return ops;
}

std::vector<Schema> make_builtin_schemas(OpId op) {
  using Key = std::pair<std::string_view, std::string_view>;
  const auto key_of = [](const OperatorRow& row) { return Key(row.domain, row.type); };
  const Key key(canonical_domain(op.domain()), op.type());
  const OperatorRow* row = std::ranges::lower_bound(kOperatorRows, key, {}, key_of);
  if (row == std::end(kOperatorRows) || key_of(*row) != key || !op.overload().empty()) return {};

  std::vector<Schema> schemas;
  for (std::string_view lines = row->versions; !lines.empty();) {
    schemas.push_back(read_schema(OpId(row->domain, row->type), take_until(lines, '\n')));
  }
  return schemas;
}

std::optional<int64_t> newest_opset(std::string_view domain) {
  for (const DomainRow& row : kDomainRows) {
    if (row.domain == canonical_domain(domain)) return row.newest_version;
  }
  return std::nullopt;
}

int64_t newest_ir_version() noexcept { return kNewestIrVersion; }

}  // namespace onnxkit

#include "format/text/type_parser.h"

#include <string>

#include "format/fields.h"
#include "format/text/syntax.h"
#include "support/nesting.h"

namespace onnxkit::text {
namespace {

std::string dotted_name(Scanner& in) {
  if (in.peek() == '"') return std::string(in.string("a name"));
  std::string name(in.word("a name"));
  while (in.accept('.')) name.append(".").append(in.word("a name"));
  return name;
}

}  // namespace

void ParsedType::read(Scanner& in) {
  out_.structure().clear();
  position_ = in.position();
  is_sized_tensor_ = true;
  dims_.clear();
  type(in, 0);
}

void ParsedType::type(Scanner& in, size_t depth) {
  check_nesting(depth, "types");
  const std::string_view word = in.peek_word();
  if (parse_data_type(word)) {
    out_.message(field::type::kTensor, [&] { tensor(in); });
    return;
  }
  if (!is_type_word(word)) in.fail_expecting("a type");

  is_sized_tensor_ = false;
  in.expect(word);
  in.expect("(");
  if (word == "sparse_tensor") {
    out_.message(field::type::kSparseTensor, [&] { tensor(in); });
  } else if (word == "opaque") {
    out_.message(field::type::kOpaque, [&] { opaque(in); });
  } else if (word == "map") {
    out_.message(field::type::kMap, [&] {
      element_type(in, field::map_type::kKeyType);
      in.expect(",");
      element(in, field::map_type::kValueType, depth);
    });
  } else {
    out_.message(word == "seq" ? field::type::kSequence : field::type::kOptional,
                 [&] { element(in, field::container_type::kElemType, depth); });
  }
  in.expect(")");
}

void ParsedType::element(Scanner& in, uint32_t field, size_t depth) {
  if (in.peek() != ')') out_.message(field, [&] { type(in, depth + 1); });
}

void ParsedType::element_type(Scanner& in, uint32_t field) {
  const std::string_view word = in.peek_word();
  const auto dtype = parse_data_type(word);
  if (!dtype) in.fail_expecting("an element type");
  in.expect(word);
  dtype_ = *dtype;
  if (dtype_ != DataType::kUndefined) out_.integer(field, static_cast<int64_t>(dtype_));
}

// "float" is a scalar, and "float[]" has an unknown rank.
void ParsedType::tensor(Scanner& in) {
  element_type(in, field::tensor_type::kElemType);
  if (!in.accept('[')) {
    out_.bytes(field::tensor_type::kShape, {});
  } else if (in.accept(']')) {
    is_sized_tensor_ = false;
  } else {
    out_.message(field::tensor_type::kShape, [&] {
      in.items(']', [&] { out_.message(field::shape::kDim, [&] { dim(in); }); });
    });
  }
}

void ParsedType::dim(Scanner& in) {
  constexpr std::string_view kWhat = "a dimension (a number, a name or '?')";
  if (in.accept('?')) {
    is_sized_tensor_ = false;
  } else if (in.at_name()) {
    is_sized_tensor_ = false;
    out_.bytes(field::dim::kParam, in.name(kWhat));
  } else {
    dims_.push_back(in.int64(kWhat));
    out_.integer(field::dim::kValue, dims_.back());
  }
}

// Nothing, "name", "domain," or "domain, name".
void ParsedType::opaque(Scanner& in) {
  if (in.peek() == ')') return;
  const std::string first = dotted_name(in);
  if (!in.accept(',')) {
    out_.bytes(field::opaque_type::kName, first);
    return;
  }
  out_.bytes(field::opaque_type::kDomain, first);
  if (in.peek() != ')') out_.bytes(field::opaque_type::kName, dotted_name(in));
}

}  // namespace onnxkit::text

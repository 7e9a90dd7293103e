// From the wire format to JSON or textproto.

#include <algorithm>

#include "format/proto/proto_text.h"
#include "format/proto/speller.h"
#include "format/wire_reader.h"
#include "onnxkit/support/limits.h"
#include "support/strings.h"
#include "tensor/recipes/read_ahead.h"

namespace onnxkit {
namespace proto {
namespace {

// One field of a message, as it is encoded.
struct Occurrence {
  const Field* field;
  std::string_view bytes;
};
using Occurrences = std::span<const Occurrence>;

class BytesSink final : public Sink {
 public:
  explicit BytesSink(Speller& out) : out_(out) {}
  void write(Bytes bytes) override { out_.bytes(to_chars(bytes)); }

 private:
  Speller& out_;
};

// Spells the encoded numbers of a field, which may be cut anywhere, with commas between them.
class NumberSink final : public Sink {
 public:
  NumberSink(Speller& out, const Field& field, size_t level)
      : out_(out), field_(field), level_(level), width_(field.kind == Kind::kFloat ? 32 : 64) {}

  void write(Bytes bytes) override {
    for (const std::byte each : bytes) {
      const auto byte = std::to_integer<uint64_t>(each);
      if (shift_ >= 64) throw WireError("a number is longer than 10 bytes");
      bits_ |= (field_.is_real() ? byte : byte & 0x7FU) << shift_;
      shift_ += field_.is_real() ? 8 : 7;
      if (field_.is_real() ? shift_ == width_ : byte < 0x80) spell();
    }
  }

  void require_whole() const {
    if (shift_ != 0) throw WireError(quote(field_.name) + " ends in the middle of a number");
  }

 private:
  static constexpr size_t kNumbersPerLine = 8;

  void spell() {
    if (count_ > 0) out_ << (count_ % kNumbersPerLine == 0 ? "," : ", ");
    if (count_ > 0 && count_ % kNumbersPerLine == 0) out_.new_line(level_ + 1);
    out_.number(field_, bits_);
    ++count_;
    bits_ = 0;
    shift_ = 0;
  }

  Speller& out_;
  const Field& field_;
  size_t level_;
  unsigned width_;
  uint64_t bits_ = 0;
  unsigned shift_ = 0;
  size_t count_ = 0;
};

// To protobuf, a value of the wrong kind or outside its enum is an unknown field.
const Field* known_field(const MessageType& type, const WireReader& in) {
  const auto field = std::ranges::find(type.fields, in.field(), &Field::number);
  if (field == type.fields.end()) return nullptr;
  if (field->is_repeated() && in.type() == WireType::kBytes) return &*field;
  if (in.type() != field->wire_type()) return nullptr;
  return field->kind != Kind::kEnum || field->enum_type().find(in.int32()) ? &*field : nullptr;
}

class WirePrinter {
 public:
  WirePrinter(const WireWriter& wire, Format format, Sink& sink) : wire_(wire), out_(format, sink) {
    for (const WireWriter::Payload& payload : wire.payloads()) ahead_.expect(payload.storage);
  }

  std::vector<std::string> print(const MessageType& type) {
    const Occurrence whole{nullptr, wire_.structure()};
    if (out_.is_json()) {
      message(type, {&whole, 1});
    } else {
      fields(gather(type, {&whole, 1}));
    }
    out_ << "\n";
    return out_.finish();
  }

 private:
  // The fields of a message that may be given in several parts, in the order of their numbers.
  std::vector<Occurrence> gather(const MessageType& type, Occurrences parts) {
    std::vector<Occurrence> found;
    const Field* one_of = nullptr;
    std::ptrdiff_t one_of_start = 0;
    for (const Occurrence& part : parts) {
      for (WireReader in(part.bytes); in.next();) {
        const Field* field = known_field(type, in);
        if (!field) {
          out_.warn(strformat("{} cannot hold unknown fields, so those of {} are left out",
                              out_.is_json() ? "JSON" : "textproto", type.name));
          continue;
        }
        if (field->label == Label::kOneOf && field != one_of) {
          one_of = field;
          one_of_start = std::ssize(found);
        }
        found.push_back({field, in.bytes()});
      }
    }
    // Only the last choice counts.
    const auto is_choice = [](const Occurrence& each) {
      return each.field->label == Label::kOneOf;
    };
    const auto last_choice = found.begin() + one_of_start;
    found.erase(std::remove_if(found.begin(), last_choice, is_choice), last_choice);
    if (!std::ranges::is_sorted(found, {}, &Occurrence::field)) {
      std::stable_sort(found.begin(), found.end(),
                       [](const Occurrence& a, const Occurrence& b) { return a.field < b.field; });
    }
    return found;
  }

  void message(const MessageType& type, Occurrences parts) {
    if (++depth_ > limits::kMaxMessageDepth) {
      throw LimitError(
          strformat("messages are nested more than {} deep", limits::kMaxMessageDepth));
    }
    const std::vector<Occurrence> found = gather(type, parts);
    out_ << "{";
    ++level_;
    fields(found);
    --level_;
    if (!found.empty()) out_.new_line(level_);
    out_ << "}";
    --depth_;
  }

  void fields(Occurrences rest) {
    while (!rest.empty()) {
      const Field& field = *rest.front().field;
      // Textproto repeats the name before each string or message.
      const bool is_alone = !out_.is_json() && field.is_repeated() && !field.is_numeric();
      size_t count = 1;
      while (!is_alone && count < rest.size() && rest[count].field == &field) ++count;
      name(field);
      if (is_alone || !field.is_repeated()) {
        value(field, rest.first(count));
      } else {
        list(field, rest.first(count));
      }
      rest = rest.subspan(count);
      if (out_.is_json() && !rest.empty()) out_ << ",";
    }
  }

  void name(const Field& field) {
    if (std::exchange(has_started_, true) || out_.is_json()) out_.new_line(level_);
    if (out_.is_json()) {
      out_ << "\"" << field.name << "\": ";
    } else {
      out_ << field.name << (field.kind == Kind::kMessage ? " " : ": ");
    }
  }

  void list(const Field& field, Occurrences all) {
    out_ << "[";
    if (field.is_numeric()) {
      numbers(field, all);
    } else {
      ++level_;
      for (size_t i = 0; i < all.size(); ++i) {
        if (i > 0) out_ << ",";
        out_.new_line(level_);
        value(field, all.subspan(i, 1));
      }
      out_.new_line(--level_);
    }
    out_ << "]";
  }

  // Of a field that occurs twice, messages are merged, and otherwise the last counts.
  void value(const Field& field, Occurrences all) {
    if (field.kind == Kind::kMessage) {
      message(field.message_type(), all);
    } else if (field.kind == Kind::kString) {
      out_.string(field, all.back().bytes);
    } else if (field.kind == Kind::kBytes) {
      BytesSink sink(out_);
      out_ << "\"";
      stream(all.back().bytes, sink);
      out_.end_bytes();
      out_ << "\"";
    } else {
      numbers(field, all.last(1));
    }
  }

  void numbers(const Field& field, Occurrences all) {
    NumberSink sink(out_, field, level_);
    for (const Occurrence& each : all) {
      stream(each.bytes, sink);
      sink.require_whole();
    }
  }

  // An empty field may stand for a payload.
  void stream(std::string_view bytes, Sink& sink) {
    const auto position = static_cast<size_t>(bytes.data() - wire_.structure().data());
    const auto& payloads = wire_.payloads();
    const auto payload =
        std::ranges::lower_bound(payloads, position, {}, &WireWriter::Payload::position);
    if (bytes.empty() && payload != payloads.end() && payload->position == position) {
      ahead_.write(*payload->storage, sink);
    } else {
      sink.write(to_bytes(bytes));
    }
  }

  const WireWriter& wire_;
  Speller out_;
  ReadAhead ahead_;
  size_t level_ = 0;
  size_t depth_ = 0;
  bool has_started_ = false;
};

}  // namespace
}  // namespace proto

std::vector<std::string> print_wire(const WireWriter& message, std::string_view type, Format format,
                                    Sink& sink) {
  return proto::WirePrinter(message, format, sink).print(proto::message_type_named(type));
}

}  // namespace onnxkit

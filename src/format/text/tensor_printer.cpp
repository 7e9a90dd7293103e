#include "format/text/tensor_printer.h"

#include <algorithm>
#include <bit>
#include <numeric>
#include <string>

#include "format/fields.h"
#include "format/text/syntax.h"
#include "format/text/type_printer.h"
#include "support/strings.h"
#include "tensor/bits.h"

namespace onnxkit::text {
namespace {

constexpr uint64_t kEntriesPerLine = 16;

// The braces and commas around a number of entries. A long list is broken into lines.
class EntryList {
 public:
  EntryList(uint64_t count, Writer& out) : out_(out), count_(count) { out_ << "{"; }

  uint64_t remaining() const { return count_ - started_; }

  void start_entry() {
    if (is_long() && started_ % kEntriesPerLine == 0) {
      if (started_ > 0) out_ << ",";
      out_.new_line();
      out_ << "  ";
    } else if (started_ > 0) {
      out_ << ", ";
    }
    ++started_;
  }

  void close() {
    if (is_long()) out_.new_line();
    out_ << "}";
  }

 private:
  bool is_long() const { return count_ > kEntriesPerLine; }

  Writer& out_;
  uint64_t count_;
  uint64_t started_ = 0;
};

// Prints the bytes of a numeric tensor as they arrive, in pieces of any size.
class ElementSink final : public Sink {
 public:
  ElementSink(const Tensor& tensor, Writer& out)
      : out_(out),
        list_(entry_count(tensor.dtype(), tensor.element_count()), out),
        layout_(element_layout(tensor.dtype())),
        is_bool_(tensor.dtype() == DataType::kBool) {}

  void write(Bytes bytes) override {
    const size_t group = std::lcm(layout_.bits, 8U) / 8;  // The fewest bytes that split no entry.
    while (!bytes.empty()) {
      const size_t taken = std::min(bytes.size(), kChunkBytes);
      held_.append(to_chars(bytes.first(taken)));
      bytes = bytes.subspan(taken);
      print_held(held_.size() - (held_.size() % group));
    }
  }

  void finish() {
    print_held(held_.size());
    list_.close();
  }

 private:
  void print_held(size_t size) {
    const uint64_t count = std::min<uint64_t>(size * 8 / layout_.bits, list_.remaining());
    for (uint64_t i = 0; i < count; ++i) {
      list_.start_entry();
      print_entry(get_element(to_bytes(held_), i, layout_.bits));
    }
    held_.erase(0, size);
  }

  void print_entry(uint64_t bits) {
    if (layout_.field == field::tensor::kFloatData) {
      out_.float32(std::bit_cast<float>(static_cast<uint32_t>(bits)));
    } else if (layout_.field == field::tensor::kDoubleData) {
      out_.float64(std::bit_cast<double>(bits));
    } else if (layout_.is_signed) {
      const unsigned unused = 64 - layout_.bits;
      out_.int64(static_cast<int64_t>(bits << unused) >> unused);
    } else if (is_bool_ && bits > 1) {
      out_.losses().note(Loss::kBoolByte);
      out_ << "1";
    } else {
      out_.uint64(bits);
    }
  }

  Writer& out_;
  EntryList list_;
  ElementLayout layout_;
  bool is_bool_;
  std::string held_;
};

void print_elements(const Tensor& tensor, Writer& out) {
  if (tensor.dtype() == DataType::kString) {
    const auto strings = tensor.strings();
    EntryList list(strings->size(), out);
    for (const std::string& text : *strings) {
      list.start_entry();
      out.string(text);
    }
    list.close();
  } else if (is_known(tensor.dtype())) {
    ElementSink sink(tensor, out);
    tensor.write_to(sink);
    sink.finish();
  } else {
    out << "{...}";
  }
}

}  // namespace

void print_tensor(const Tensor& tensor, std::string_view name, std::string_view owner,
                  const TensorPlacement& placement, Writer& out) {
  const SparseData* sparse = tensor.sparse();
  if (sparse) out.losses().refuse(strformat("the sparse tensor {}", quote(owner)));
  if (tensor.dtype() == DataType::kUndefined) {
    out.losses().refuse(strformat("the tensor {}, which has no element type", quote(owner)));
  }
  out.losses().note_annotations(tensor);

  print_element_type(tensor.dtype(), owner, out);
  if (!tensor.dims().empty()) out << dims_to_string(tensor.dims());
  out << " ";
  if (!name.empty()) {
    out.name(name);
    out << " ";
  }
  const Metadata* external = sparse ? nullptr : placement.external_entries(tensor);
  // Without the sign, the brackets of external data would pass for dimensions.
  if (!name.empty() || external) out << "= ";

  if (external) {
    out.string_pairs(*external);
  } else if (sparse) {
    out << "{values: ";
    print_tensor(*sparse->values, {}, owner, placement, out);
    if (sparse->indices) {
      out << ", indices: ";
      print_tensor(*sparse->indices, {}, owner, placement, out);
    }
    out << "}";
  } else {
    print_elements(tensor, out);
  }
}

}  // namespace onnxkit::text

#include "format/arrays/zip.h"

#include <array>
#include <cstring>

#include "format/arrays/inflate.h"
#include "support/endian.h"
#include "support/utf8.h"

namespace onnxkit::arrays {
namespace {

constexpr std::string_view kLocalHeader = "PK\3\4";
constexpr std::string_view kDirectoryEntry = "PK\1\2";
constexpr std::string_view kDirectoryEnd = "PK\5\6";
constexpr std::string_view kDirectoryEnd64 = "PK\6\6";
constexpr std::string_view kLocator64 = "PK\6\7";
constexpr size_t kLocalHeaderSize = 30;
constexpr size_t kDirectoryEndSize = 22;
constexpr size_t kDirectoryEnd64Size = 56;
constexpr size_t kLocator64Size = 20;
// These also stand for "see the zip64 field".
constexpr uint64_t kMax16 = 0xFFFF;
constexpr uint64_t kMax32 = 0xFFFFFFFF;
constexpr uint64_t kZip64Field = 1;
constexpr uint64_t kZip64Version = 45;
constexpr uint64_t kEncryptedFlag = 1;
constexpr uint64_t kUtf8Flag = 0x800;
constexpr uint64_t kStored = 0;
constexpr uint64_t kDeflated = 8;
constexpr uint64_t kFirstDate = 0x21;

// Table k is for a byte that has k more after it, so that eight are taken in a step. zlib is not
// asked, since a file that is not compressed must not need it.
constexpr auto kCrcTables = [] {
  std::array<std::array<uint32_t, 256>, 8> tables{};
  for (uint32_t byte = 0; byte < 256; ++byte) {
    uint32_t crc = byte;
    for (auto& table : tables) {
      for (int bit = 0; bit < 8; ++bit) crc = crc >> 1 ^ (crc % 2 == 1 ? 0xEDB88320 : 0);
      table[byte] = crc;
    }
  }
  return tables;
}();

uint32_t extend_crc(uint32_t crc, Bytes bytes) {
  crc = ~crc;
  for (; bytes.size() >= 8; bytes = bytes.subspan(8)) {
    uint64_t word = 0;
    std::memcpy(&word, bytes.data(), 8);
    word ^= std::exchange(crc, 0);
    for (size_t i = 0; i < 8; ++i) crc ^= kCrcTables[7 - i][word >> (8 * i) & 0xFF];
  }
  for (const std::byte byte : bytes) {
    crc = crc >> 8 ^ kCrcTables[0][(crc ^ std::to_integer<uint32_t>(byte)) & 0xFF];
  }
  return ~crc;
}

[[noreturn]] void throw_bad_directory() { throw FormatError("its zip directory is damaged"); }

class Record {
 public:
  explicit Record(std::string_view bytes) : rest_(bytes) {}

  bool empty() const { return rest_.empty(); }
  std::string_view take(uint64_t size) {
    if (size > rest_.size()) throw_bad_directory();
    return std::exchange(rest_, rest_.substr(size)).substr(0, size);
  }
  uint64_t number(size_t width) { return load_little_endian(to_bytes(take(width))); }
  Record& skip(uint64_t size) {
    take(size);
    return *this;
  }
  Record& expect(std::string_view signature) {
    if (take(signature.size()) != signature) throw_bad_directory();
    return *this;
  }

 private:
  std::string_view rest_;
};

// Pairs of a width and a value.
std::string pack(std::initializer_list<std::pair<size_t, uint64_t>> numbers) {
  std::string out;
  for (const auto& [width, value] : numbers) {
    out.append(width, '\0');
    store_little_endian(value, std::as_writable_bytes(std::span(out)).last(width));
  }
  return out;
}

std::string read_range(const InputFile& file, uint64_t offset, uint64_t size) {
  return FileStream(file, offset, size).read_text(size);
}

struct ZipDirectory {
  uint64_t count;
  uint64_t size;
  uint64_t offset;
};

ZipDirectory find_directory(const InputFile& file) {
  const uint64_t tail_size = std::min(file.size(), kLocator64Size + kDirectoryEndSize + kMax16);
  const std::string tail = read_range(file, file.size() - tail_size, tail_size);
  const size_t end = tail.size() < kDirectoryEndSize
                         ? std::string::npos
                         : tail.rfind(kDirectoryEnd, tail.size() - kDirectoryEndSize);
  if (end == std::string::npos) throw FormatError("it is truncated, or not a .npz file");

  const std::string_view locator =
      std::string_view(tail).substr(end - std::min(end, kLocator64Size));
  if (!locator.starts_with(kLocator64)) {
    Record record(std::string_view(tail).substr(end));
    return {record.skip(10).number(2), record.number(4), record.number(4)};
  }
  const std::string end64 =
      read_range(file, Record(locator).skip(8).number(8), kDirectoryEnd64Size);
  Record record(end64);
  return {record.expect(kDirectoryEnd64).skip(28).number(8), record.number(8), record.number(8)};
}

ZipMember read_entry(Record& directory) {
  ZipMember member;
  member.flags = directory.expect(kDirectoryEntry).skip(4).number(2);
  member.method = directory.number(2);
  member.crc = directory.skip(4).number(4);
  member.stored_size = directory.number(4);
  member.size = directory.number(4);
  const uint64_t name_size = directory.number(2);
  const uint64_t extra_size = directory.number(2);
  const uint64_t comment_size = directory.number(2);
  member.offset = directory.skip(8).number(4);
  member.name = directory.take(name_size);
  for (Record extra(directory.take(extra_size)); !extra.empty();) {
    const uint64_t kind = extra.number(2);
    Record field(extra.take(extra.number(2)));
    for (uint64_t* value : {&member.size, &member.stored_size, &member.offset}) {
      if (kind == kZip64Field && *value == kMax32) *value = field.number(8);
    }
  }
  directory.skip(comment_size);
  return member;
}

class CheckedStream final : public ByteStream {
 public:
  CheckedStream(std::unique_ptr<ByteStream> source, uint64_t crc)
      : ByteStream(source->remaining()), source_(std::move(source)), expected_(crc) {}

 private:
  void fill(MutableBytes out) override {
    source_->read(out);
    crc_ = extend_crc(crc_, out);
    if (remaining() == 0 && crc_ != expected_) throw FormatError("it is damaged: its CRC is wrong");
  }

  std::unique_ptr<ByteStream> source_;
  uint64_t expected_;
  uint32_t crc_ = 0;
};

}  // namespace

std::vector<ZipMember> list_zip(const InputFile& file) {
  const auto [count, size, offset] = find_directory(file);
  const std::string bytes = read_range(file, offset, size);
  std::vector<ZipMember> members;
  for (Record directory(bytes); !directory.empty();) members.push_back(read_entry(directory));
  if (members.size() != count) throw_bad_directory();

  // Members that overlap would let one stretch of the file be read any number of times.
  uint64_t total = 0;
  for (const ZipMember& member : members) {
    if (member.stored_size > file.size() - total) throw_bad_directory();
    total += member.stored_size;
  }
  return members;
}

std::unique_ptr<ByteStream> open_zip_member(const InputFile& file, const ZipMember& member) {
  if ((member.flags & kEncryptedFlag) != 0) throw FormatError("it is encrypted");
  if (member.method != kStored && member.method != kDeflated) {
    throw FormatError(strformat("it is compressed by method {}, and not deflated", member.method));
  }
  const std::string header = read_range(file, member.offset, kLocalHeaderSize + member.name.size());
  Record record(header);
  const uint64_t name_size = record.expect(kLocalHeader).skip(22).number(2);
  const uint64_t start = member.offset + header.size() + record.number(2);
  // No CRC covers a name, but it is stored twice.
  if (name_size != member.name.size() || record.take(name_size) != member.name) {
    throw_bad_directory();
  }
  std::unique_ptr<ByteStream> content =
      std::make_unique<FileStream>(file, start, member.stored_size);
  if (member.method == kDeflated) content = open_inflated(std::move(content), member.size);
  if (content->remaining() != member.size) throw_bad_directory();
  return std::make_unique<CheckedStream>(std::move(content), member.crc);
}

void ZipWriter::write(Bytes bytes) {
  sink_.write(bytes);
  written_ += bytes.size();
}

void ZipWriter::add(std::string_view name, Span<Bytes> pieces) {
  if (name.size() > kMax16) throw FormatError("its name is too long");
  if (!is_utf8(name) || name.find('\0') != std::string_view::npos) {
    throw FormatError("its name is not text");
  }
  uint32_t crc = 0;
  uint64_t size = 0;
  for (const Bytes piece : pieces) {
    crc = extend_crc(crc, piece);
    size += piece.size();
  }
  // clang-format off
  const std::string common = pack({{2, kZip64Version}, {2, kUtf8Flag}, {2, kStored}, {2, 0},
                                   {2, kFirstDate}, {4, crc}, {4, kMax32}, {4, kMax32},
                                   {2, name.size()}});
  // clang-format on
  directory_.append(kDirectoryEntry).append(pack({{2, kZip64Version}})).append(common);
  directory_.append(pack({{2, 28}, {2, 0}, {8, 0}, {4, kMax32}})).append(name);
  directory_.append(pack({{2, kZip64Field}, {2, 24}, {8, size}, {8, size}, {8, written_}}));
  ++count_;

  std::string header = std::string(kLocalHeader) + common + pack({{2, 20}});
  header.append(name).append(pack({{2, kZip64Field}, {2, 16}, {8, size}, {8, size}}));
  write(to_bytes(header));
  for (const Bytes piece : pieces) write(piece);
}

void ZipWriter::finish() {
  const uint64_t start = written_;
  const uint64_t size = directory_.size();
  std::string end;
  // NumPy knows an empty archive by its first bytes, which must then be the plain record.
  if (count_ > 0) {
    end.append(kDirectoryEnd64).append(pack({{8, kDirectoryEnd64Size - 12}}));
    end.append(pack({{2, kZip64Version}, {2, kZip64Version}, {8, 0}}));
    end.append(pack({{8, count_}, {8, count_}, {8, size}, {8, start}}));
    end.append(kLocator64).append(pack({{4, 0}, {8, start + size}, {4, 1}}));
  }
  const uint64_t count = std::min(count_, kMax16);
  end.append(kDirectoryEnd).append(pack({{4, 0}, {2, count}, {2, count}}));
  end.append(pack({{4, std::min(size, kMax32)}, {4, std::min(start, kMax32)}, {2, 0}}));
  write(to_bytes(directory_));
  write(to_bytes(end));
}

}  // namespace onnxkit::arrays

#include "onnxkit/support/sink.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "support/chunks.h"
#include "support/embedding.h"
#include "support/input_file.h"
#include "support/system.h"

namespace onnxkit {
namespace {

// Below this, gathering in the buffer costs less than the system calls of a kernel copy.
constexpr uint64_t kSmallestKernelCopy = 32 << 10;

// An interpreter can take milliseconds to get its turn back, which a shorter call does not repay.
constexpr uint64_t kSmallestLongCall = 4 << 20;

// Copies as much as the kernel will. Whatever stopped it, a plain read and write either gets past
// it or fails with the side at fault known.
uint64_t kernel_copy([[maybe_unused]] int from, [[maybe_unused]] uint64_t offset,
                     [[maybe_unused]] int to, [[maybe_unused]] uint64_t size) {
  uint64_t done = 0;
#ifdef __linux__
  const BlockingCall blocking(size >= kSmallestLongCall);
  auto position = static_cast<off_t>(offset);
  while (done < size) {
    const ssize_t count = copy_file_range(from, &position, to, nullptr, size - done, 0);
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) break;
    done += static_cast<uint64_t>(count);
  }
#endif
  return done;
}

}  // namespace

void Sink::write_file_range(const InputFile& file, uint64_t offset, uint64_t size) {
  for_each_chunk(size, [&](uint64_t start, MutableBytes chunk) {
    file.read(offset + start, chunk);
    write(chunk);
  });
}

void FileSink::write(Bytes bytes) {
  if (pending_.size() + bytes.size() > kChunkBytes) flush();
  if (bytes.size() >= kChunkBytes) {
    write_through(bytes);
  } else {
    pending_.append(to_chars(bytes));
  }
}

void FileSink::write_file_range(const InputFile& file, uint64_t offset, uint64_t size) {
  uint64_t done = 0;
  if (kernel_can_copy_ && size >= kSmallestKernelCopy) {
    flush();
    const auto source = file.descriptor();
    done = kernel_copy(source->get(), offset, descriptor_, size);
    kernel_can_copy_ = done == size;
    file.check_unchanged(*source);
  }
  if (done < size) Sink::write_file_range(file, offset + done, size - done);
}

void FileSink::flush() {
  write_through(to_bytes(pending_));
  pending_.clear();
}

void FileSink::write_through(Bytes bytes) {
  const BlockingCall blocking(bytes.size() >= kSmallestLongCall);
  while (!bytes.empty()) {
    const ssize_t count = ::write(descriptor_, bytes.data(), bytes.size());
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) throw_system_error("write", label_, count == 0 ? ENOSPC : errno);
    bytes = bytes.subspan(static_cast<size_t>(count));
  }
}

}  // namespace onnxkit

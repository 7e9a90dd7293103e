#include "format/save_progress.h"

#include <algorithm>

#include "support/embedding.h"

namespace onnxkit {
namespace {

constexpr uint64_t kStep = 16 << 20;
constexpr uint64_t kLargeTensor = 1 << 20;

}  // namespace

void ProgressSink::begin_tensor(const Tensor& tensor, uint64_t size) {
  progress_.tensor = &tensor;
  tensor_end_ = progress_.bytes_written + size;
  if (size >= kLargeTensor) report();
}

void ProgressSink::report() {
  if (progress_.bytes_written >= tensor_end_) progress_.tensor = nullptr;
  if (progress_.bytes_total != 0) {
    progress_.bytes_total = std::max(progress_.bytes_total, progress_.bytes_written);
  }
  reported_ = progress_.bytes_written;
  poll_interrupt();
  if (report_) report_(progress_);
}

void ProgressSink::advance(uint64_t size) {
  progress_.bytes_written += size;
  if (progress_.bytes_written - reported_ >= kStep) report();
}

void ProgressSink::write(Bytes bytes) {
  while (!bytes.empty()) {
    const size_t size = std::min<uint64_t>(bytes.size(), kStep);
    target_->write(bytes.first(size));
    bytes = bytes.subspan(size);
    advance(size);
  }
}

void ProgressSink::write_file_range(const InputFile& file, uint64_t offset, uint64_t size) {
  for (uint64_t done = 0; done < size; done += kStep) {
    const uint64_t piece = std::min(size - done, kStep);
    target_->write_file_range(file, offset + done, piece);
    advance(piece);
  }
}

}  // namespace onnxkit

// zlib is opened when a compressed file is first met, so that nothing that is built with onnxkit
// has to link it.

#include "format/arrays/inflate.h"

#include <dlfcn.h>
#include <zlib.h>

namespace onnxkit::arrays {
namespace {

constexpr uint64_t kDeflatedPiece = uint64_t{1} << 16;
constexpr size_t kInflatedPiece = size_t{1} << 30;

struct Zlib {
  decltype(&inflateInit2_) start;
  decltype(&inflate) step;
  decltype(&inflateEnd) end;
};

Zlib open_zlib() {
  for (const char* name : {"libz.so.1", "libz.1.dylib"}) {
    void* library = dlopen(name, RTLD_NOW | RTLD_LOCAL);
    if (!library) continue;
    const Zlib zlib{reinterpret_cast<decltype(Zlib::start)>(dlsym(library, "inflateInit2_")),
                    reinterpret_cast<decltype(Zlib::step)>(dlsym(library, "inflate")),
                    reinterpret_cast<decltype(Zlib::end)>(dlsym(library, "inflateEnd"))};
    if (zlib.start && zlib.step && zlib.end) return zlib;
  }
  throw IoError(
      "it is compressed, and this system has no zlib (libz.so.1); install that, or write the file "
      "with numpy.savez()");
}

const Zlib& system_zlib() {
  static const Zlib kZlib = open_zlib();
  return kZlib;
}

class InflatedStream final : public ByteStream {
 public:
  InflatedStream(std::unique_ptr<ByteStream> deflated, uint64_t size)
      : ByteStream(size), deflated_(std::move(deflated)) {
    if (zlib_.start(&state_, -MAX_WBITS, ZLIB_VERSION, sizeof(z_stream)) != Z_OK) {
      throw IoError("zlib could not be started");
    }
  }
  ~InflatedStream() override { zlib_.end(&state_); }

 private:
  void fill(MutableBytes out) override {
    while (!out.empty()) {
      if (state_.avail_in == 0) {
        piece_ = deflated_->read_text(std::min(deflated_->remaining(), kDeflatedPiece));
        state_.next_in = reinterpret_cast<Bytef*>(piece_.data());
        state_.avail_in = static_cast<uInt>(piece_.size());
      }
      const size_t wanted = std::min(out.size(), kInflatedPiece);
      state_.next_out = reinterpret_cast<Bytef*>(out.data());
      state_.avail_out = static_cast<uInt>(wanted);
      const int status = zlib_.step(&state_, Z_NO_FLUSH);
      out = out.subspan(wanted - state_.avail_out);
      if (status != Z_OK && !(status == Z_STREAM_END && out.empty())) {
        throw FormatError(strformat("its compressed data is damaged ({})",
                                    state_.msg ? state_.msg : "it ends too soon"));
      }
    }
  }

  const Zlib& zlib_ = system_zlib();
  std::unique_ptr<ByteStream> deflated_;
  std::string piece_;
  z_stream state_{};
};

}  // namespace

std::unique_ptr<ByteStream> open_inflated(std::unique_ptr<ByteStream> deflated, uint64_t size) {
  return std::make_unique<InflatedStream>(std::move(deflated), size);
}

}  // namespace onnxkit::arrays

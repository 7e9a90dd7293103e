#include "runtime/providers.h"

#include <algorithm>
#include <cctype>
#include <charconv>

#include "runtime/binding/legality.h"
#include "support/strings.h"

namespace onnxkit::runtime {
namespace {

constexpr std::string_view kCpuProvider = "CPUExecutionProvider";
constexpr std::string_view kCudaProvider = "CUDAExecutionProvider";
constexpr std::string_view kTensorRtProvider = "TensorrtExecutionProvider";
constexpr std::string_view kDnnlProvider = "DnnlExecutionProvider";

using ProviderOptions = std::map<std::string, std::string>;

std::string short_provider_name(std::string_view name) {
  constexpr std::string_view kEnding = "executionprovider";
  std::string lower(name);
  for (char& c : lower) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  if (lower.ends_with(kEnding)) lower.resize(lower.size() - kEnding.size());
  return lower;
}

const std::string& full_provider_name(std::string_view name) {
  const LibraryInfo& info = library();
  const std::string wanted = short_provider_name(name);
  std::string available;
  for (const std::string& provider : info.providers) {
    const std::string candidate = short_provider_name(provider);
    if (candidate == wanted) return provider;
    available += (available.empty() ? "" : ", ") + candidate;
  }
  const bool needs_gpu_build = wanted == "cuda" || wanted == "tensorrt";
  throw UnavailableError(strformat(
      "provider {} is not available: ONNX Runtime {} at {} has {}; {}, or set ONNXKIT_ORT_LIBRARY "
      "to a build that has it",
      quote(name), info.version, quote(info.path.native()), available,
      needs_gpu_build ? "install onnxruntime-gpu in place of onnxruntime" : "choose one of those"));
}

class OptionLists {
 public:
  explicit OptionLists(const ProviderOptions& options) {
    for (const auto& [key, value] : options) {
      keys_.push_back(key.c_str());
      values_.push_back(value.c_str());
    }
  }

  template <typename Function, typename... Args>
  void pass_to(Function function, Args... args) const {
    check_status(function(args..., keys_.data(), values_.data(), keys_.size()));
  }

 private:
  std::vector<const char*> keys_;
  std::vector<const char*> values_;
};

// The stream is set last, since an update of the other options resets it.
void append_provider(const std::string& name, const ProviderOptions& options, void* stream,
                     OrtSessionOptions& target) {
  const OrtApi& api = ort();
  const OptionLists lists(options);
  if (name == kCudaProvider) {
    const auto cuda = ort_create<OrtCUDAProviderOptionsV2>(api.CreateCUDAProviderOptions);
    lists.pass_to(api.UpdateCUDAProviderOptions, cuda.get());
    if (stream) {
      check_status(
          api.UpdateCUDAProviderOptionsWithValue(cuda.get(), "user_compute_stream", stream));
    }
    check_status(api.SessionOptionsAppendExecutionProvider_CUDA_V2(&target, cuda.get()));
  } else if (name == kTensorRtProvider) {
    const auto trt = ort_create<OrtTensorRTProviderOptionsV2>(api.CreateTensorRTProviderOptions);
    lists.pass_to(api.UpdateTensorRTProviderOptions, trt.get());
    if (stream) {
      check_status(
          api.UpdateTensorRTProviderOptionsWithValue(trt.get(), "user_compute_stream", stream));
    }
    check_status(api.SessionOptionsAppendExecutionProvider_TensorRT_V2(&target, trt.get()));
  } else if (name == kDnnlProvider) {
    const auto dnnl = ort_create<OrtDnnlProviderOptions>(api.CreateDnnlProviderOptions);
    lists.pass_to(api.UpdateDnnlProviderOptions, dnnl.get());
    check_status(api.SessionOptionsAppendExecutionProvider_Dnnl(&target, dnnl.get()));
  } else {
    lists.pass_to(api.SessionOptionsAppendExecutionProvider, &target, name.c_str());
  }
}

int32_t device_id_of(const ProviderOptions& options) {
  const auto found = options.find("device_id");
  if (found == options.end()) return 0;
  const std::string& text = found->second;
  int32_t id = -1;
  const char* end = text.data() + text.size();
  if (std::from_chars(text.data(), end, id).ptr != end || id < 0) {
    throw ArgumentError(strformat("device_id must be a number from 0 up, not {}", quote(text)));
  }
  return id;
}

// Options that change how a Binding must run have to be known to it.
void refuse_hidden_options(const ProviderOptions& options) {
  for (const char* key : {"enable_cuda_graph", "user_compute_stream"}) {
    if (!options.contains(key)) continue;
    throw ArgumentError(strformat(
        "the provider option {} is set through the session's cuda_graphs and cuda_stream", key));
  }
}

}  // namespace

void add_providers(const Model& model, const SessionOptions& options, OrtSessionOptions& target,
                   Session::State& state) {
  for (const Provider& provider : options.providers) {
    const std::string& name = full_provider_name(provider.name);
    if (std::ranges::count(state.providers, name) > 0) {
      throw ArgumentError(strformat("provider {} is listed twice", quote(name)));
    }
    if (name == kCpuProvider) {
      if (&provider != &options.providers.back() || !provider.options.empty()) {
        throw ArgumentError("the CPU provider must come last, and takes no options");
      }
      break;
    }
    ProviderOptions settings = provider.options;
    if (name == kCudaProvider || name == kTensorRtProvider) {
      refuse_hidden_options(settings);
      if (state.providers.empty()) state.place = Place::cuda(device_id_of(settings));
      state.cuda_stream = options.cuda_stream;
    }
    // With this option ONNX Runtime refuses a model that has control flow.
    if (name == kCudaProvider && options.cuda_graphs && is_replayable(model)) {
      settings["enable_cuda_graph"] = "1";
      state.cuda_graphs = true;
    }
    try {
      append_provider(name, settings, options.cuda_stream, target);
    } catch (const RuntimeError& error) {
      throw UnavailableError(strformat("cannot start provider {}: {}", quote(name), error.what()));
    }
    state.providers.push_back(name);
  }
  if (options.cuda_stream && !state.cuda_stream) {
    throw ArgumentError("a CUDA stream needs the CUDA provider");
  }
  state.providers.emplace_back(kCpuProvider);
}

}  // namespace onnxkit::runtime

// Times a Binding beside what it stands in for, in turns, and prints a line for each pair: a name,
// the median seconds of both, and the median of their ratios.
//
//   binding_bench ROUNDS [DECODER.onnx]

#include "onnxkit/runtime/binding.h"

#include <algorithm>
#include <chrono>
#include <functional>
#include <iostream>
#include <string>
#include <vector>

#include "onnxkit/format/text.h"
#include "runtime/session_state.h"

namespace {

using namespace onnxkit;
using namespace onnxkit::runtime;

constexpr int kCallsPerRound = 500;
constexpr int64_t kTokens = 256;

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

void race(std::string_view name, int rounds, int calls, const std::function<void(int)>& ours,
          const std::function<void(int)>& theirs) {
  const auto time = [&](const std::function<void(int)>& call) {
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < calls; ++i) call(i);
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / calls;
  };
  time(ours);
  time(theirs);
  std::vector<double> our_times;
  std::vector<double> their_times;
  std::vector<double> ratios;
  for (int round = 0; round < rounds; ++round) {
    if (round % 2 == 0) their_times.push_back(time(theirs));
    our_times.push_back(time(ours));
    if (round % 2 == 1) their_times.push_back(time(theirs));
    ratios.push_back(our_times.back() / their_times.back());
  }
  std::cout << name << ' ' << median(our_times) << ' ' << median(their_times) << ' '
            << median(ratios) << '\n';
}

template <typename T>
Array ones(Span<int64_t> dims) {
  const Array array = Array::allocate(kDataTypeOf<T>, dims);
  std::ranges::fill(array.values<T>(), T{1});
  return array;
}

void time_tiny_model(int rounds) {
  const Session session(*parse_model(R"(<ir_version: 10, opset_import: ["" : 18]>
                            g (float[n,8] x) => (float[n,8] y) { y = Add(x, x) })"),
                        {.intra_op_threads = 1});
  std::vector<Array> inputs(16);
  std::ranges::generate(inputs, [] { return ones<float>({1, 8}); });
  const Array output = ones<float>({1, 8});

  const OrtApi& api = ort();
  OrtSession* bare = session.state()->session.get();
  const auto io = ort_create<OrtIoBinding>(api.CreateIoBinding, bare);
  const auto options = ort_create<OrtRunOptions>(api.CreateRunOptions);
  check_status(api.BindInput(io.get(), "x", to_ort_value(inputs[0]).get()));
  check_status(api.BindOutput(io.get(), "y", to_ort_value(output).get()));
  const auto run_bare = [&](int /*call*/) {
    check_status(api.RunWithBinding(bare, options.get(), io.get()));
  };

  Binding binding(session);
  binding.bind("x", inputs[0]);
  race("bound", rounds, kCallsPerRound, [&](int /*call*/) { binding.run(); }, run_bare);
  Results held;
  const auto rebind = [&](int call) {
    binding.bind("x", inputs[static_cast<size_t>(call) % inputs.size()]);
    held = binding.run();
  };
  race("rebound", rounds, kCallsPerRound, rebind, run_bare);
  if (held.array().values<float>()[0] != 2) throw Error("the result is wrong");
}

// For a model with input_ids, attention_mask, and a present.X after the logits for each past.X.
void time_decoding(int rounds, const char* path) {
  const Session session(path, {.intra_op_threads = 1});
  BindingOptions options;
  Feeds start{{"input_ids", ones<int64_t>({1, 1})}};
  for (const Port& port : session.inputs()) {
    if (!port.name.starts_with("past")) continue;
    options.state.push_back({port.name, "present" + port.name.substr(4)});
    start[port.name] =
        ones<float>({1, port.shape->dim(1).number(), 1, port.shape->dim(3).number()});
  }
  Binding binding(session, options);
  Array ours;
  Array theirs;
  const auto carry = [&](int /*call*/) {
    for (const auto& [name, datum] : start) binding.bind(name, datum);
    for (int64_t length = 2; length < kTokens + 2; ++length) {
      binding.bind("attention_mask", ones<int64_t>({1, length}));
      ours = binding.run().array();
    }
  };
  const auto feed = [&](int /*call*/) {
    Feeds feeds = start;
    for (int64_t length = 2; length < kTokens + 2; ++length) {
      feeds["attention_mask"] = ones<int64_t>({1, length});
      std::vector<Datum> outputs = session.run(feeds);
      for (const StateLink& link : options.state) {
        feeds[link.input] = std::move(outputs[session.output_index(link.output)]);
      }
      theirs = outputs[0].array;
    }
  };
  race("decoding", rounds, 1, carry, feed);
  if (!std::ranges::equal(ours.bytes(), theirs.bytes())) throw Error("the logits differ");
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc < 2) throw Error("usage: binding_bench ROUNDS [DECODER.onnx]");
  const int rounds = std::max(std::stoi(argv[1]), 1);
  time_tiny_model(rounds);
  if (argc > 2) time_decoding(std::max(rounds / 10, 1), argv[2]);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}

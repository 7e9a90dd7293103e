#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "onnxkit/runtime/binding.h"

namespace onnxkit::runtime {

/// The results that were asked for. Two of them may be one output.
struct ResultNames {
  std::vector<std::string> names;
  /// Among Wiring::outputs.
  std::vector<size_t> positions;
};

struct Results::Slot {
  std::shared_ptr<const ResultNames> names;
  /// One for each of Wiring::outputs.
  std::vector<Datum> values;
};

/// A binding's options, checked and with positions for names.
struct Wiring {
  struct Output {
    const Port* port;
    /// The input whose memory it is written to.
    std::optional<size_t> shared_input = std::nullopt;
  };

  struct Link {
    size_t input;
    size_t output;
  };

  /// `model` is the session's structure. Throws ArgumentError.
  Wiring(Session owner, const Model& model, const BindingOptions& options, Place device_place);

  /// The positions of `outputs` among the session's.
  std::vector<size_t> output_ports() const;

  Session session;
  /// Each once: those that were asked for, then those that only state needs.
  std::vector<Output> outputs;
  std::shared_ptr<const ResultNames> results;
  std::vector<Link> carried;
  std::vector<Link> shared;
  /// For each input.
  std::vector<std::optional<StateLink::Mode>> state_modes;
  Place output_place;
  /// Other providers copy an input to where it is read at the moment when it is bound.
  bool reads_bound_memory;

 private:
  size_t add_output(std::string_view name);
  void add_link(const StateLink& link, const Model& model, const BindingOptions& options);
};

/// Throws ArgumentError unless `place` is the CPU or the device's.
void require_reachable(Place place, Place device_place, std::string_view what);

}  // namespace onnxkit::runtime

#pragma once

#include <functional>

#include "convert.h"
#include "foreign_tensor.h"

namespace onnxkit::python {

/// Runs native work that changes a model, which Python code cannot edit meanwhile. With
/// `bare_errors`, the cause of a PassError is thrown in its place.
void with_model(nb::handle wrapper, bool bare_errors, const std::function<void(Model&)>& work);

/// A model that native code is about to read.
class HeldModel {
 public:
  explicit HeldModel(nb::handle wrapper) : model_(read<Model>(wrapper)), lock_(model_) {
    refresh_adapters(model_);
  }
  const Model& get() const noexcept { return model_; }

 private:
  Model& model_;
  EditLock lock_;
};

}  // namespace onnxkit::python

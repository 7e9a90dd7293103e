// Opens a model, optimizes it, edits its metadata and saves it. The weights go from file to file
// without being loaded.

#include <onnxkit/onnxkit.h>

#include <iostream>

int main(int argc, char** argv) {
  if (argc != 3) {
    std::cerr << "usage: clean_model IN OUT\n";
    return 2;
  }
  try {
    const onnxkit::Ref<onnxkit::Model> model = onnxkit::load(argv[1]);
    const size_t before = onnxkit::compute_statistics(*model).node_count;

    onnxkit::optimize(*model);
    model->mutable_metadata_props().set("cleaned_by", "clean_model");
    onnxkit::save(*model, argv[2]);

    const size_t after = onnxkit::compute_statistics(*model).node_count;
    std::cout << before << " nodes -> " << after << " nodes\n";
    return 0;
  } catch (const onnxkit::Error& error) {
    std::cerr << error.what() << '\n';
    return 2;
  }
}

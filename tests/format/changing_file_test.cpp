#include <gmock/gmock.h>

#include "onnxkit/format/binary.h"
#include "onnxkit/format/io.h"
#include "onnxkit/support/error.h"
#include "support/embedding.h"
#include "testing/errors.h"
#include "testing/temp_dir.h"

namespace onnxkit {
namespace {

std::filesystem::path file_to_cut;

// The file is cut where the reader first polls for an interruption, which is after 16 MiB.
std::string failure_to_load(std::string_view name, std::string_view content) {
  const test::TempDir dir;
  file_to_cut = dir.write(name, content);
  const Embedding embedding({.poll = [] { std::filesystem::resize_file(file_to_cut, 0); }});
  return test::message_of<IoError>([] { load(file_to_cut); });
}

TEST(ChangingFile, AModelThatIsCutShortWhileItLoadsIsAnError) {
  const std::string text(17 << 20, 'A');
  const Ref<Graph> graph = Graph::create("g");
  graph->set_doc_string(text);
  graph->add_node("Relu", {}, 0);
  const auto has_changed = testing::HasSubstr("changed while it was in use");
  EXPECT_THAT(failure_to_load("m.onnx", encode(*Model::create(graph, 10))), has_changed);
  EXPECT_THAT(failure_to_load("m.json", R"({"docString": ")" + text + "\"}"), has_changed);
  EXPECT_THAT(failure_to_load("m.textproto", "doc_string: '" + text + "'"), has_changed);
}

}  // namespace
}  // namespace onnxkit

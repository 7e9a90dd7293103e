#include "onnxkit/passes/pass_manager.h"
#include "passes/pass_testing.h"

namespace onnxkit::test {
namespace {

using testing::_;
using testing::ElementsAre;
using testing::FieldsAre;

// Makes one change in each of its first runs.
struct Countdown : Pass {
  Countdown(std::string name, size_t changes) : label(std::move(name)), left(changes) {}
  std::string name() const override { return label; }

  size_t apply(Model& /*model*/) override {
    on_apply();
    if (left == 0) return 0;
    --left;
    return 1;
  }
  void check_precondition(const Model& /*model*/) const override { before(); }
  void check_postcondition(const Model& /*model*/) const override { after(); }

  std::string label;
  size_t left;
  std::function<void()> before = [] {};
  std::function<void()> on_apply = [] {};
  std::function<void()> after = [] {};
};

std::shared_ptr<Pass> countdown(const char* name, size_t changes) {
  return std::make_shared<Countdown>(name, changes);
}

TEST(PassManager, RepeatsUntilNothingChanges) {
  PassManager manager({countdown("a", 1), countdown("b", 3)}, 10);
  EXPECT_EQ(manager.run(*model_of("g () => () {}")), 4U);
  EXPECT_TRUE(manager.reached_fixed_point());
  EXPECT_THAT(manager.statistics(), ElementsAre(FieldsAre("a", 4, 1, _), FieldsAre("b", 4, 3, _)));
}

TEST(PassManager, StopsAtItsCapAndStartsEachRunAfresh) {
  PassManager manager({countdown("a", 3)}, 2);
  const Ref<Model> model = model_of("g () => () {}");
  EXPECT_EQ(manager.run(*model), 2U);
  EXPECT_FALSE(manager.reached_fixed_point());
  EXPECT_EQ(manager.run(*model), 1U);
  EXPECT_THAT(manager.statistics(), ElementsAre(FieldsAre("a", 2, 1, _)));
}

TEST(PassManager, SumsNestedManagersByName) {
  const auto inner =
      std::make_shared<PassManager>(std::vector{countdown("b", 2), countdown("a", 1)}, 10);
  PassManager manager({countdown("a", 1), inner});
  EXPECT_EQ(manager.run(*model_of("g () => () {}")), 4U);
  EXPECT_THAT(manager.statistics(), ElementsAre(FieldsAre("a", 4, 2, _), FieldsAre("b", 3, 2, _)));
}

TEST(PassManager, RefusesBadArguments) {
  EXPECT_THROW(PassManager({nullptr}), ArgumentError);
  EXPECT_THROW(PassManager({countdown("a", 1)}, 0), ArgumentError);
}

TEST(Pass, NamesItselfAndTheCauseWhenItFails) {
  const Ref<Model> model = model_of("g () => () {}");
  Countdown pass("p", 5);
  const auto run = [&] { pass.run(*model); };
  pass.after = [] { throw std::runtime_error("unsorted"); };
  EXPECT_EQ(message_of<PostconditionError>(run), "p left a wrong model: unsorted");
  pass.on_apply = [] { throw LimitError("too deep"); };
  EXPECT_EQ(message_of<PassError>(run), "p failed: too deep");
  pass.on_apply = [] { throw IoError("gone"); };
  EXPECT_EQ(message_of<IoError>(run), "gone");
  pass.before = [] { throw ArgumentError("no shapes"); };
  EXPECT_EQ(message_of<PreconditionError>(run), "p cannot run: no shapes");
}

}  // namespace
}  // namespace onnxkit::test

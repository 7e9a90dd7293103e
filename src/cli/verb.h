#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "cli/arguments.h"
#include "cli/console.h"
#include "cli/status.h"

namespace onnxkit::cli {

/// Takes its arguments, calls the library and shows the result. An error is thrown.
///
/// Keep a model in a member, as ModelInput does: the program ends without destroying the verb,
/// which saves freeing each node.
class Verb {
 public:
  Verb() = default;
  Verb(const Verb&) = delete;
  Verb& operator=(const Verb&) = delete;
  virtual ~Verb() = default;

  virtual void declare(Arguments& arguments) = 0;
  virtual Status run(const Console& console) = 0;
};

struct VerbInfo {
  std::string_view name;
  std::string_view summary;
  std::string_view example;
  std::unique_ptr<Verb> (*make)();
};

/// Every verb of the program, in no order.
inline std::vector<VerbInfo>& verbs() {
  static std::vector<VerbInfo> all;
  return all;
}

/// A constant of this type, in the verb's own file, adds the verb to the program.
template <typename T>
struct Registration {
  Registration(std::string_view name, std::string_view summary, std::string_view example) {
    verbs().push_back(
        {name, summary, example, []() -> std::unique_ptr<Verb> { return std::make_unique<T>(); }});
  }
};

}  // namespace onnxkit::cli

#include "report/check_report.h"

#include "onnxkit/analysis/check.h"
#include "report/units.h"
#include "support/strings.h"

namespace onnxkit::report {
namespace {

std::string problem_count(size_t count, Severity severity) {
  return strformat("{} {}{}", format_count(count), to_string(severity), count == 1 ? "" : "s");
}

}  // namespace

Json problem_json(const Problem& problem) {
  return Json::object({{"severity", to_string(problem.severity)},
                       {"rule", problem.rule},
                       {"category", to_string(problem.category)},
                       {"where", problem.where},
                       {"op", text_or_null(problem.op)},
                       {"node", text_or_null(problem.node)},
                       {"message", problem.message}});
}

// The verdict comes last, where it is still on the screen.
std::vector<Table> to_tables(const CheckReport& report) {
  Table list("<<");
  for (const Problem& problem : report.problems) {
    const Tone tone = problem.severity == Severity::kError ? Tone::kBad : Tone::kNotice;
    list.add({{std::string(to_string(problem.severity)), tone}, problem.message});
    list.add({"", strformat("in {} [{}]", problem.where, problem.rule)});
  }

  const size_t errors = count_errors(report.problems);
  const size_t warnings = report.problems.size() - errors;
  std::string text =
      strformat("{} is {}", quote(report.input.path.native()), errors == 0 ? "valid" : "not valid");
  if (errors > 0) text += ": " + problem_count(errors, Severity::kError);
  if (warnings > 0) {
    text += (errors > 0 ? ", " : ", with ") + problem_count(warnings, Severity::kWarning);
  }
  Table verdict("<");
  verdict.add({{std::move(text), errors == 0 ? Tone::kGood : Tone::kBad}});
  return {std::move(list), std::move(verdict)};
}

Json to_json(const CheckReport& report) {
  const size_t errors = count_errors(report.problems);
  return Json::object({{"input", to_json(report.input)},
                       {"valid", errors == 0},
                       {"errors", errors},
                       {"warnings", report.problems.size() - errors},
                       {"problems", Json::array(report.problems, problem_json)}});
}

}  // namespace onnxkit::report

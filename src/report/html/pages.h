#pragma once

#include <string>

#include "report/diff_report.h"
#include "report/html/profile.h"
#include "report/quantize_report.h"
#include "report/reports.h"

// The third view of a result: a whole HTML file. It holds no time, so it is the same on every run,
// and its lists are capped, so its size does not follow the model's.

namespace onnxkit::report::html {

std::string to_page(const ModelReport& report);
std::string to_page(const OptimizeReport& report, const Profile& before, const Profile& after);
std::string to_page(const DiffReport& report, const Profile& a, const Profile& b);
/// `original` is of the float model.
std::string to_page(const QuantizeReport& report, const Profile& original);

}  // namespace onnxkit::report::html

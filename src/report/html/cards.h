#pragma once

#include "report/html/page.h"
#include "report/html/profile.h"

// What several pages show of a model.

namespace onnxkit::report::html {

/// The nodes, the weights and the arithmetic, as key figures.
void add_changes(Page& page, const Profile& before, const Profile& after);

/// What the count of multiply-accumulates assumes and leaves out, or else empty.
std::string arithmetic_caveat(const Profile& profile);

/// Those that changed most come first.
void add_operator_changes(Page& page, const ModelStatistics& before, const ModelStatistics& after,
                          const Html& before_name, const Html& after_name, const Html& note = {});

/// `whose` follows each title, where a page is about two models.
void add_bytes_and_arithmetic(Page& page, const Profile& profile, const Html& whose = {});

}  // namespace onnxkit::report::html

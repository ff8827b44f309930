#include "verify/observe/case_log.hpp"

#include <algorithm>
#include <utility>

#include "verify/base/wording.hpp"

namespace exactops::verify {
namespace {

// A compiler's log can be long, and thousands of cases may fail with one.
constexpr std::size_t kept_message_length = 240;

}  // namespace

void CaseLog::add(Observation seen) {
  constexpr std::size_t most_warnings = 3;
  for (const std::string& warning : seen.warnings) {
    if (warnings.size() < most_warnings) warnings.push_back(seen.id + ": " + warning);
  }
  if (!seen.has_output()) {
    errors.try_emplace(seen.fingerprint, seen.ending.message);
    seen.ending.message = excerpt(seen.ending.message, kept_message_length);
  }
  for (OutputCheck& output : seen.outputs) {
    if (seen.failed()) break;
    output.statistics.reset();
    output.operands = {};
  }
  // One case may take only a small share of the room, so that large ones cannot crowd out the rest.
  std::size_t bytes = 0;
  for (const Recording& recording : seen.recordings) bytes += recording.size();
  if (16 * bytes <= room_for_recordings_) {
    room_for_recordings_ -= bytes;
  } else {
    seen.recordings.clear();
  }
  observations.push_back(std::move(seen));
}

void CaseLog::add_declined(const Observation& seen) {
  Declined& alike = declined[fingerprint_of_message(seen.ending.message)];
  if (alike.cases.empty()) alike.reason = excerpt(seen.ending.message, kept_message_length);
  alike.cases.push_back(seen.spec);
}

std::vector<const Observation*> CaseLog::failures() const {
  std::vector<const Observation*> failed;
  for (const Observation& seen : observations) {
    if (seen.failed()) failed.push_back(&seen);
  }
  std::ranges::stable_sort(failed, {}, [](const Observation* seen) {
    // A reduction's output may be tiny though its inputs are not.
    std::int64_t elements = seen->elements;
    for (const Shape& input : seen->spec.shapes)
      elements += seen->spec.signature->has_dimensions ? input.element_count() : 0;
    return elements;
  });
  return failed;
}

}  // namespace exactops::verify

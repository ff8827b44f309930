#include "verify/faults/cause.hpp"

#include "core/parse.hpp"
#include "core/text.hpp"

namespace exactops::verify {

const Cause& find_cause(std::string_view id) {
  for (const Cause& cause : all_causes()) {
    if (name_key(cause.id) == name_key(id)) return cause;
  }
  refuse(ErrorCode::argument, "unknown cause '{}'; accepted are {}", id,
         join(all_causes(), [](const Cause& cause) { return cause.id; }));
}

CauseSet parse_allowed(const std::vector<std::string>& ids) {
  CauseSet causes;
  for (const std::string& id : ids) {
    causes.push_back(&find_cause(id));
    if (!causes.back()->variants.empty()) continue;
    refuse(ErrorCode::argument,
           "the cause '{}' cannot be allowed: it is a bug in how the kernel handles its "
           "data, and not another way to compute a result",
           id);
  }
  return causes;
}

Faults all_faults(const CauseSet& causes) {
  Faults faults;
  for (const Cause* cause : causes) {
    for (const Faults variant : cause->variants) faults |= variant;
  }
  return faults;
}

std::vector<std::string> ids_of(const CauseSet& causes) {
  std::vector<std::string> ids;
  for (const Cause* cause : causes) ids.emplace_back(cause->id);
  return ids;
}

}  // namespace exactops::verify

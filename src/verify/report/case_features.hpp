// The features by which a report tells cases apart.
#pragma once

#include <algorithm>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "verify/base/wording.hpp"
#include "verify/diagnose/diagnosis.hpp"

namespace exactops::verify {

using Cases = std::vector<const Observation*>;
using FeatureValues = std::vector<std::string>;
using Feature = std::string (*)(const Observation&);

inline std::string dtypes_of(const Observation& seen) { return seen.spec.dtypes_text(); }

inline std::string layout_of(const Observation& seen) {
  return std::string(name_of(seen.spec.layout));
}

inline bool has_value(const FeatureValues& values, std::string_view value) {
  return std::find(values.begin(), values.end(), value) != values.end();
}

// In the order in which they first come.
inline FeatureValues distinct(const Cases& cases, Feature feature) {
  FeatureValues values;
  for (const Observation* seen : cases) {
    if (std::string value = feature(*seen); !has_value(values, value))
      values.push_back(std::move(value));
  }
  return values;
}

inline FeatureValues without(FeatureValues values, const FeatureValues& others) {
  std::erase_if(values, [&](const std::string& value) { return has_value(others, value); });
  return values;
}

inline Cases all_cases(const CaseLog& log) {
  Cases cases;
  for (const Observation& seen : log.observations) cases.push_back(&seen);
  return cases;
}

// The outputs' numbers of elements, each once, in ascending order.
inline std::vector<std::int64_t> sizes_of(const Cases& cases) {
  std::set<std::int64_t> sizes;
  for (const Observation* seen : cases) sizes.insert(seen->elements);
  return {sizes.begin(), sizes.end()};
}

// "1 to 4,099", or "7"
inline std::string describe_span(std::int64_t low, std::int64_t high) {
  return low == high ? grouped(low) : fmt::format("{} to {}", grouped(low), grouped(high));
}

// Whether the cases bind the same named dimensions. A folder of suites can mix operators.
inline bool have_dimensions(const Cases& cases) {
  const Signature& first = *cases[0]->spec.signature;
  return std::ranges::all_of(cases, [&](const Observation* seen) {
    const Signature& own = *seen->spec.signature;
    return own.has_dimensions && own.name == first.name &&
           seen->spec.binding.size() == first.dimensions.size();
  });
}

// "M = 1 to 65,537; N = 64", for such cases.
inline std::string describe_dimensions(const Cases& cases) {
  std::vector<std::string> phrases;
  for (const NamedDimension& dimension : cases[0]->spec.signature->dimensions) {
    std::set<std::int64_t> sizes;
    for (const Observation* seen : cases) sizes.insert(seen->spec.binding[phrases.size()]);
    phrases.push_back(
        fmt::format("{} = {}", dimension.name, describe_span(*sizes.begin(), *sizes.rbegin())));
  }
  return phrases.empty() ? "the one shape of each tensor" : join(phrases, std::identity(), "; ");
}

}  // namespace exactops::verify

// The features by which a report tells cases apart.
#pragma once

#include <algorithm>
#include <set>
#include <string>
#include <string_view>
#include <vector>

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

}  // namespace exactops::verify

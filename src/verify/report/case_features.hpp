// The features by which a report tells cases apart.
#pragma once

#include <algorithm>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "verify/sweep/outcomes.hpp"

namespace exactops::verify {

using Cases = std::vector<const Outcome*>;
using FeatureValues = std::vector<std::string>;
using Feature = std::string (*)(const Outcome&);

inline std::string dtypes_of(const Outcome& outcome) { return outcome.spec.dtypes_text(); }

inline std::string layout_of(const Outcome& outcome) {
  return std::string(name_of(outcome.spec.layout));
}

inline bool has_value(const FeatureValues& values, std::string_view value) {
  return std::find(values.begin(), values.end(), value) != values.end();
}

// In the order in which they first come.
inline FeatureValues distinct(const Cases& cases, Feature feature) {
  FeatureValues values;
  for (const Outcome* outcome : cases) {
    if (std::string value = feature(*outcome); !has_value(values, value))
      values.push_back(std::move(value));
  }
  return values;
}

inline FeatureValues without(FeatureValues values, const FeatureValues& others) {
  std::erase_if(values, [&](const std::string& value) { return has_value(others, value); });
  return values;
}

inline Cases all_cases(const Outcomes& outcomes) {
  Cases cases;
  for (const Outcome& outcome : outcomes.cases) cases.push_back(&outcome);
  return cases;
}

// The outputs' numbers of elements, each once, in ascending order.
inline std::vector<std::int64_t> sizes_of(const Cases& cases) {
  std::set<std::int64_t> sizes;
  for (const Outcome* outcome : cases) sizes.insert(outcome->elements);
  return {sizes.begin(), sizes.end()};
}

}  // namespace exactops::verify

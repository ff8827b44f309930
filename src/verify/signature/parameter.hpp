// The named parts of a signature: its tensors, its scalars and its dimensions.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <exactops/verify/reference.hpp>

#include "verify/signature/axis.hpp"

namespace exactops::verify {

// The lowest and the highest value. Both are included.
using Interval = std::pair<double, double>;

// The values of an input that holds indices.
struct IndexValues {
  AxisFormula below;
  std::vector<std::int64_t> sentinels;
  bool is_unique = false;
};

// An input or an output. Only a signature with dimensions knows more of it than its name.
struct Parameter {
  std::string name;
  // For an output that is written in place: the input that it overwrites.
  std::optional<std::size_t> overwrites{};
  std::vector<AxisFormula> axes{};
  // Without one, the tensor has the sweep's.
  std::optional<DType> dtype{};
  std::optional<Interval> range{};
  std::optional<IndexValues> index{};
  // For an output of indices: the input along whose last axis they point, if any of its equal
  // elements may be picked.
  std::optional<std::size_t> ties_in{};

  // As in "M 2*N".
  [[nodiscard]] std::string shape_text() const;
};

struct ScalarParameter {
  std::string name;
  // The values that a sweep tries. There are none if the scalar is the size of `dimension`.
  std::vector<Scalar> values;
  std::optional<std::size_t> dimension{};
};

// As Python writes it: None, True, -100, 1e-06, or a string without its quotes.
std::string scalar_text(const Scalar& value);
// The same for a case's id, in which a dot is a p: 0p5.
std::string scalar_id(const Scalar& value);

// The sizes that a dimension may take are numbered from 0, in rising order.
struct NamedDimension {
  [[nodiscard]] std::int64_t count() const;
  [[nodiscard]] std::int64_t size_at(std::int64_t number) const;
  // The number of the first size that is at least `size`, or else of the last.
  [[nodiscard]] std::int64_t number_of(std::int64_t size) const;
  [[nodiscard]] bool allows(std::int64_t size) const { return size_at(number_of(size)) == size; }

  std::string name;
  // Its list is sorted.
  Sizes sizes{};
};

}  // namespace exactops::verify

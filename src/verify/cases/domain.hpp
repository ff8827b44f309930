// The cases that a kernel takes, as the sweep's options describe them (docs/cases.md).
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <exactops/verify/sweep.hpp>

#include "verify/cases/case_spec.hpp"
#include "verify/cases/shapes.hpp"

namespace exactops::verify {

// Up to this size a case costs little more than its guards do, so it may be tried in many ways.
inline constexpr std::int64_t cheap_case_elements = 1 << 14;

enum class Effort : std::uint8_t { smoke, standard, deep };
// The option `data`. Each is a part of the one before.
enum class ValueRange : std::uint8_t { hard, finite, ordinary };
inline constexpr std::array<std::string_view, 3> value_range_names{"hard", "finite", "ordinary"};
// The shape of a later input, while the first has the output's.
enum class OperandShape : std::uint8_t { equal, scalar, row, column };

// Each refuses an unknown name.
Effort parse_effort(std::string_view name);
ValueRange parse_value_range(std::string_view name);

class Domain {
 public:
  // Refuses bad values, and a domain that holds no case. The signature must outlive the domain.
  Domain(const Signature& signature, const SweepOptions& options);

  // Why the case's shapes are outside the domain, as in "its output has rank 5, and ranks is 1, 2".
  // Empty if they are inside.
  [[nodiscard]] std::string objection_to_shapes(const CaseSpec& spec) const;

  // Refuses a case of the caller's shapes that is outside the domain.
  void require_shapes(const CaseSpec& spec, const std::vector<Shape>& given) const;

  // The inputs' shapes, or one for all, of the case in the domain that is most like the entry. It
  // keeps the entry's pattern of broadcast, its size, and its side of a power of two, where it can.
  [[nodiscard]] std::optional<std::vector<Shape>> fit(const ShapeEntry& entry) const;

  // The same case, with the kind of data that the kernel takes.
  [[nodiscard]] CaseSpec with_values(CaseSpec spec) const;

  // The ranks that pseudo-random shapes are drawn from. A likelier one is there more often.
  [[nodiscard]] std::vector<std::size_t> ranks_to_draw() const;

  [[nodiscard]] std::int64_t multiple() const { return multiple_; }
  [[nodiscard]] std::int64_t max_elements() const { return max_elements_; }
  [[nodiscard]] ValueRange values() const { return values_; }

 private:
  [[nodiscard]] std::vector<OperandShape> operands_at(std::size_t rank) const;
  [[nodiscard]] bool has_rank(std::size_t rank) const;
  [[nodiscard]] Shape with_nearest_rank(const Shape& shape, Random& random) const;
  [[nodiscard]] Shape with_whole_rows(Shape shape) const;
  [[nodiscard]] Shape cut_down(Shape shape, std::int64_t most) const;
  [[nodiscard]] std::vector<Shape> free_operands(const ShapeEntry& entry, const Shape& output,
                                                 Random& random) const;
  [[nodiscard]] std::vector<Shape> listed_operands(const ShapeEntry& entry, const Shape& output,
                                                   Random& random) const;

  const Signature& signature_;
  // As the caller gave them. Empty: all.
  std::vector<int> given_ranks_;
  std::int64_t multiple_;
  // Empty: any broadcast.
  std::vector<OperandShape> operands_;
  std::int64_t max_elements_;
  ValueRange values_;
  // The output's ranks that the operator and all the options allow, in rising order.
  std::vector<std::size_t> ranks_;
  // The most elements that the output may have, if no input is to exceed max_elements_.
  std::int64_t most_output_elements_;
};

}  // namespace exactops::verify

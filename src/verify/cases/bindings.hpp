// The sizes that a sweep gives a signature's named dimensions (docs/references.md).
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "verify/cases/domain.hpp"

namespace exactops::verify {

// A reference may make a tensor over any of the dimensions, as attention makes one of Q by K, so
// their product is limited as well as each argument.
struct SizeLimits {
  double product;
  double elements;
};

class Bindings {
 public:
  // Refuses a signature whose dimensions cannot be bound within `max_elements`. The signature must
  // outlive this.
  Bindings(const Signature& signature, std::int64_t max_elements);

  // From now on the dimension counts twice in the product, since the reference's work grows with
  // its square.
  void count_twice(std::size_t dimension) { counts_twice_[dimension] = true; }

  // The dimension at the first size from `size` up that it may take, and the others small. `turn`
  // varies those. Returns nothing if that exceeds the limits.
  [[nodiscard]] std::optional<Binding> with_size(std::size_t dimension, std::int64_t size,
                                                 std::size_t turn, SizeLimits limits) const;
  // The same with the others as small as they can be.
  [[nodiscard]] std::optional<Binding> alone(std::size_t dimension, std::int64_t size,
                                             SizeLimits limits) const;

  // The bindings whose sizes are the point: 1, both sides of the powers of two, long ones, and the
  // sizes that `dims` lists. No two are equal.
  [[nodiscard]] std::vector<Binding> for_shapes(Effort effort) const;
  // Bindings of modest size with several rows and columns, whose values or layouts are the point.
  [[nodiscard]] Binding modest(std::size_t turn) const;
  // One for each dimension, in which it spans several blocks of any kernel.
  [[nodiscard]] std::vector<Binding> with_several_blocks() const;
  // The same with larger other dimensions, so that there is a line for each edge of a block.
  [[nodiscard]] std::vector<Binding> with_many_long_lines() const;

 private:
  // For each dimension, the number of its size among those that it may take.
  using Numbers = std::vector<std::int64_t>;

  [[nodiscard]] Binding binding_of(const Numbers& numbers) const;
  [[nodiscard]] SizeLimits measure(const Binding& binding) const;
  [[nodiscard]] double shortfall(const Numbers& numbers) const;
  [[nodiscard]] bool is_within(const Numbers& numbers, SizeLimits limits) const;
  [[nodiscard]] bool repair(Numbers& numbers, std::optional<std::size_t> fixed) const;
  [[nodiscard]] bool cut_down(Numbers& numbers, std::optional<std::size_t> fixed,
                              SizeLimits limits) const;
  void separate(Numbers& numbers, std::optional<std::size_t> fixed, SizeLimits limits) const;
  [[nodiscard]] std::optional<Binding> fit(Numbers numbers, std::optional<std::size_t> fixed,
                                           SizeLimits limits, bool sizes_differ = true) const;
  [[nodiscard]] std::optional<Binding> drawn(std::uint64_t turn, int most_octaves,
                                             SizeLimits limits) const;
  [[nodiscard]] std::vector<std::optional<Binding>> essential(Effort effort) const;

  const Signature& signature_;
  const std::vector<NamedDimension>& dimensions_;
  double max_elements_;
  std::vector<bool> counts_twice_;
  Numbers smallest_;
  // No limit is lower than this, so that large sizes in `dims` leave room to vary the others.
  SizeLimits least_limits_{};
};

}  // namespace exactops::verify

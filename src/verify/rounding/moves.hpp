// The ways in which a formula's inputs are changed, to see how its results respond.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>

#include "verify/rounding/formula.hpp"

namespace exactops::verify {

inline constexpr double masked_value = -std::numeric_limits<double>::infinity();

// Only floats change, and each stays within its input's range. What is random depends on `draw`
// and on the element alone, so it is the same on every machine.
class Moves {
 public:
  using Tensors = Formula::Tensors;

  Moves(const Formula& formula, std::uint64_t draw) : formula_(formula), draw_(draw) {}

  [[nodiscard]] Tensors unchanged() const;
  // Each value moves by between a half and the whole of `size` times itself, in either direction.
  // The negative size gives the opposite move. No value but zero moves by less than about `least`.
  [[nodiscard]] Tensors scattered(double size, double least = 0) const;
  // All values of an input grow by one factor, of up to 1 + `size`.
  [[nodiscard]] Tensors scaled(double size) const;
  // Each value shrinks by up to `size` times itself. Equal magnitudes stay equal.
  [[nodiscard]] Tensors shrunk_alike(double size) const;
  // One value in `period` changes by much, even if it is zero.
  [[nodiscard]] Tensors sparse(std::uint64_t period) const;
  // Signs flip: all of them, or each at random. An infinity, which is often a mask, stays.
  [[nodiscard]] Tensors flipped(bool at_random) const;
  // One input's values become a thousand times smaller.
  [[nodiscard]] Tensors faded(std::size_t input) const;
  // Each -inf becomes 0. Then, if an input is given, one of its values in 16 becomes -inf.
  [[nodiscard]] Tensors remasked(std::optional<std::size_t> input) const;
  // Every value is replaced by an ordinary one for which has_watermark is true.
  [[nodiscard]] Tensors watermarked() const;

 private:
  template <class Change>
  [[nodiscard]] Tensors changed(Change change) const;

  const Formula& formula_;
  std::uint64_t draw_;
};

// Whether the last bits of the fraction are a checksum of the others. Arithmetic destroys that,
// while a copy, a change of sign and a factor of two keep it.
bool has_watermark(double value);

// The tensors, with each real float converted to `dtype`.
Formula::Tensors with_floats_as(DType dtype, Formula::Tensors tensors);

}  // namespace exactops::verify

// A block is every pairing of 64 left and 64 right operands, so an operand's cost is shared by 64
// cases. Each block aims its exponents at one boundary and draws its significands in one style.
#include "structured.hpp"

#include <algorithm>
#include <utility>

namespace exhaustive {
namespace {

using std::uint64_t;

constexpr std::size_t pool_size = 64;
static_assert(pool_size * pool_size == block_cases);

enum class Style {
  // Runs of ones and zeros, or random bits.
  runs,
  // Short odd significands whose product ends at half an ULP, and their neighbours.
  ties,
  // Full-width significands whose product misses a tie only in its very last bits.
  near_ties,
  // Products beside a power of two: rounding carries far, and complex terms cancel.
  reciprocals,
};

// The inverse of an odd number modulo 2^64. Each Newton step doubles the 3 bits that are right.
uint64_t modular_inverse(uint64_t odd) {
  uint64_t inverse = odd;
  for (int step = 0; step < 5; ++step) inverse *= 2 - odd * inverse;
  return inverse;
}

class Recipe {
 public:
  Recipe(Format format, Operation operation, Random random)
      : format_(format), random_(random), precision_(format.fraction_bits + 1) {
    style_ = random_.choice(
        {Style::runs, Style::runs, Style::ties, Style::near_ties, Style::reciprocals});
    spread_ = random_.choice({0, 1, 2, precision_ / 2});
    // A few strays put special lanes beside ordinary ones; all strays pair the boundaries.
    strays_in_16_ = random_.choice({0, 0, 1, 16});
    const int result_exponent = target_exponent();
    aim(operation, result_exponent);
    const int result_bits = precision_ - std::max(0, min_exponent() - result_exponent);
    const int tie_bits = std::max(2, result_bits + random_.between(1, 2));
    a_bits_ =
        random_.between(std::max(1, tie_bits - precision_), std::min(precision_, tie_bits - 1));
    b_bits_ = tie_bits - a_bits_;
    base_ = runs();
  }

  // One part of a left operand, and one of a right.
  std::pair<uint64_t, uint64_t> draw() {
    const auto [a, b] = fractions();
    const uint64_t left = operand(a_exponent_, a);
    return {left, operand(b_exponent_, b)};
  }

 private:
  [[nodiscard]] int max_exponent() const { return format_.bias(); }
  [[nodiscard]] int min_exponent() const { return 1 - format_.bias(); }
  [[nodiscard]] int least_exponent() const { return min_exponent() - format_.fraction_bits; }

  int target_exponent() {
    const int subnormal = random_.between(least_exponent(), min_exponent());
    const int any = random_.between(min_exponent(), max_exponent());
    // Code that finds ties from the rounding error must notice where that error underflows.
    const int tiny_error = min_exponent() + random_.between(0, 2 * precision_ + 4);
    const int edge = random_.choice({least_exponent() - 1, min_exponent() - 1, max_exponent()});
    return random_.choice({subnormal, subnormal, any, tiny_error, edge, edge});
  }

  // Picks the operands' exponents to give about this one in the result.
  void aim(Operation operation, int result_exponent) {
    if (operation == Operation::atan_grad) {
      // Where y * y underflows, is lost beside 1, is near 1, swamps 1, and overflows.
      const int half = precision_ / 2, root = max_exponent() / 2;
      const int between = random_.between(-half, half), large = random_.between(0, root);
      a_exponent_ = random_.choice({-root, -half, 0, between, between, half, large, root});
      b_exponent_ = std::min(max_exponent(), result_exponent + 2 * std::max(0, a_exponent_));
      return;
    }
    const int low = std::max(least_exponent(), result_exponent - max_exponent());
    const int high = std::min(max_exponent(), result_exponent - least_exponent());
    const int any = random_.between(low, high);
    const int near_end = random_.between(0, std::min(high - low, precision_));
    a_exponent_ = random_.choice({any, any, low + near_end, high - near_end});
    b_exponent_ = result_exponent - a_exponent_;
  }

  uint64_t runs() {
    const auto low_ones = [&] { return (1ULL << random_.between(0, format_.fraction_bits)) - 1; };
    uint64_t bits = random_.choice({0ULL, ~0ULL});
    for (int edges = random_.between(0, 4); edges > 0; --edges) bits ^= low_ones();
    const uint64_t noisy = random_.below(3) == 0 ? low_ones() : 0;
    bits ^= random_.bits() & noisy;
    return bits % format_.min_normal();
  }

  uint64_t nudge(int reach) { return static_cast<uint64_t>(random_.between(-reach, reach)); }

  uint64_t short_odd(int bits) {
    const uint64_t fraction = (random_.bits() | 1) << (precision_ - bits);
    return random_.below(4) == 0 ? fraction + nudge(1) : fraction;
  }

  // Only their low `fraction_bits` bits count.
  std::array<uint64_t, 2> fractions() {
    const uint64_t hidden = format_.min_normal();
    switch (style_) {
      case Style::runs: return {runs(), runs()};
      case Style::ties: return {short_odd(a_bits_), short_odd(b_bits_)};
      case Style::near_ties: {
        const uint64_t a = random_.bits() | 1;
        return {a, (hidden / 2 + nudge(2)) * modular_inverse(a)};
      }
      case Style::reciprocals: break;
    }
    const auto one = static_cast<double>(hidden);
    const auto reciprocal =
        static_cast<uint64_t>(2 * one * one / static_cast<double>(hidden + base_));
    return {base_ + nudge(32), reciprocal + nudge(32)};
  }

  uint64_t operand(int exponent, uint64_t fraction) {
    const uint64_t sign = random_.bits() & format_.sign_bit();
    if (random_.between(0, 15) < strays_in_16_) return sign | stray();
    exponent = std::min(max_exponent(), exponent + random_.between(-spread_, spread_));
    const uint64_t significand = format_.min_normal() | fraction % format_.min_normal();
    if (exponent < min_exponent()) {
      return sign | significand >> std::min(format_.fraction_bits, min_exponent() - exponent);
    }
    const auto lower_binades = static_cast<uint64_t>(exponent - min_exponent());
    return sign | (lower_binades * format_.min_normal() + significand);
  }

  // A magnitude with a boundary exponent: zeros, subnormals, infinities and NaNs among them.
  uint64_t stray() {
    const int one = format_.bias(), top = 2 * one + 1;
    const int any = random_.between(0, top);
    const int field =
        random_.choice({0, 0, 1, 2, one - precision_, one / 2, one - 1, one, one + 1,
                        one + precision_, one + one / 2, top - 1, top, any, any, any});
    const uint64_t fraction = random_.below(4) == 0 ? 0 : runs();
    return static_cast<uint64_t>(field) * format_.min_normal() | fraction;
  }

  Format format_;
  Random random_;
  int precision_;
  Style style_{};
  int spread_ = 0;
  int strays_in_16_ = 0;
  int a_exponent_ = 0;
  int b_exponent_ = 0;
  // The significands' lengths for Style::ties, and the left fraction for Style::reciprocals.
  int a_bits_ = 0;
  int b_bits_ = 0;
  uint64_t base_ = 0;
};

}  // namespace

void fill_structured(const Space& space, Random random, Block& block) {
  const Type& type = space.input;
  Recipe recipe(*type.format, space.operation, random);
  for (std::size_t part = 0; part < pool_size * type.parts; ++part) {
    const auto [a, b] = recipe.draw();
    block.a.set_bits(part, type.part_bytes(), a);
    block.b.set_bits(part, type.part_bytes(), b);
  }
  // Each further row repeats the left pool and rotates the right, so both vary from lane to lane.
  const std::size_t row_bytes = pool_size * type.bytes();
  const auto a = block.a.bytes.data(), b = block.b.bytes.data();
  for (std::size_t row = 1; row < pool_size; ++row) {
    std::copy_n(a, row_bytes, a + row * row_bytes);
    std::rotate_copy(b, b + row * type.bytes(), b + row_bytes, b + row * row_bytes);
  }
}

}  // namespace exhaustive

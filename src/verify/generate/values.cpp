#include "verify/generate/values.hpp"

#include <algorithm>

namespace exactops::verify {
namespace {

// The statements draw one number each, since the order of a call's arguments varies by compiler.
class FloatMaker {
 public:
  FloatMaker(const FloatFormat& format, Random& random) : format_(format), random_(random) {}

  [[nodiscard]] int max_exponent() const { return format_.max_exponent(); }
  [[nodiscard]] int min_exponent() const { return 1 - format_.bias; }
  [[nodiscard]] int fraction_bits() const { return format_.fraction_bits; }
  [[nodiscard]] Bits all_ones() const { return format_.hidden_bit() - 1; }

  // With a random sign. An exponent below the normal range gives a subnormal.
  Bits make(int exponent, Bits fraction) {
    const auto field =
        static_cast<Bits>(std::clamp(exponent, -format_.bias, max_exponent()) + format_.bias);
    // In float8_e4m3fn, the last fraction of the highest exponent is the NaN.
    return with_sign(std::min(field << fraction_bits() | fraction, format_.largest()));
  }

  Bits any_fraction() { return random_.next() & all_ones(); }

  // A run of ones or of zeros, which is where carries and sticky bits go wrong.
  Bits patterned_fraction() {
    const int from = random_.between(0, fraction_bits());
    const Bits run = (all_ones() >> from) ^ (all_ones() >> random_.between(0, fraction_bits()));
    return random_.between(0, 1) == 0 ? run : run ^ all_ones();
  }

  // Magnitudes from 1/8 to 4.
  Bits ordinary() {
    const int exponent = random_.between(-3, 1);
    return make(exponent, any_fraction());
  }

  Bits patterned(int exponent) { return make(exponent, patterned_fraction()); }

  Bits subnormal() {
    const Bits fraction = any_fraction();
    return with_sign(fraction >> random_.between(0, fraction_bits() - 1) | 1);
  }

  Bits any() {
    const int exponent = random_.between(min_exponent() - 1, max_exponent());
    return make(exponent, any_fraction());
  }

  Bits special() {
    const Bits one = static_cast<Bits>(format_.bias) << fraction_bits();
    // Its square is the first to overflow.
    const Bits root = one + (static_cast<Bits>(max_exponent() / 2 + 1) << fraction_bits());
    const Bits infinity = format_.infinity;
    const Bits quiet = format_.hidden_bit() / 2;
    const std::array values{Bits{0},
                            Bits{0},
                            Bits{1},
                            all_ones(),
                            format_.hidden_bit(),
                            one - 1,
                            one,
                            one + 1,
                            root - 1,
                            root,
                            format_.largest(),
                            infinity,
                            infinity,
                            format_.nan(1),
                            format_.quiet_nan(),
                            format_.nan(quiet | any_fraction())};
    return with_sign(values[random_.below(values.size())]);
  }

 private:
  Bits with_sign(Bits magnitude) { return format_.with_sign_of(magnitude, random_.next()); }

  const FloatFormat& format_;
  Random& random_;
};

// Exponents within each operand's range that add up to `sum`, as far as there are any.
Pair with_exponent_sum(FloatMaker& a, FloatMaker& b, int sum, Random& random) {
  const int low = std::max(a.min_exponent(), sum - b.max_exponent());
  const int high = std::min(a.max_exponent(), sum - b.min_exponent());
  const int exponent = random.between(std::min(low, high), high);
  return {a.patterned(exponent), b.patterned(sum - exponent)};
}

constexpr int hard_recipes = 10;
// The other six sixteenths are ordinary.
constexpr int all_recipes = 16;

Pair float_pair(FloatMaker a, FloatMaker b, int recipe, Random& random) {
  const int top = std::max(a.max_exponent(), b.max_exponent());
  switch (recipe) {
    case 0: return {a.special(), b.special()};
    case 1: return {a.special(), b.ordinary()};
    case 2:  // a tie: an odd significand below 4/3, times 1.5
      return {a.make(0, a.any_fraction() >> 2 | 1),
              b.make(random.between(-2, 2), b.all_ones() / 2 + 1)};
    case 3:  // at the edge of overflow
      return with_exponent_sum(a, b, top + random.between(-1, 1), random);
    case 4:  // a subnormal product
      return with_exponent_sum(a, b, 1 - top - random.between(0, a.fraction_bits() + 2), random);
    case 5: return {a.subnormal(), b.patterned(random.between(0, b.max_exponent()))};
    case 6: return {a.subnormal(), b.ordinary()};
    case 7:  // low bits that are all ones, shifted into the subnormals: float64's lost carry
      return {a.make(a.min_exponent(), a.any_fraction() | a.all_ones() >> a.fraction_bits() / 8),
              b.make(-random.between(1, 6), 0)};
    case 8: return {a.patterned(a.max_exponent() - random.between(0, 2)), b.ordinary()};
    case 9: return {a.any(), b.any()};
    default: return {a.ordinary(), b.ordinary()};
  }
}

Bits integer(const ElementType& type, int recipe, Random& random) {
  if (type.dtype == DType::boolean) return random.next() & 1;
  // Small enough that no product wraps.
  if (recipe >= hard_recipes) {
    return static_cast<Bits>(random.between(type.dtype == DType::uint8 ? 0 : -11, 11)) &
           type.part_mask;
  }
  if (recipe % 2 == 0) return random.next() & type.part_mask;
  const Bits top = type.part_mask / 2;
  const Bits root = Bits{1} << type.part_bits / 2;
  const std::array limits{Bits{0}, Bits{1}, Bits{2}, root - 1,           root,
                          top,     top + 1, top + 2, type.part_mask - 1, type.part_mask};
  return limits[random.below(limits.size())];
}

}  // namespace

[[gnu::flatten]] Draw draw(const ElementType& a, const ElementType& b, Data data, Random& random) {
  const int recipe = data == Data::hard ? random.between(0, all_recipes - 1) : hard_recipes;
  if (!a.is_float()) {
    const bool is_any = recipe < hard_recipes && recipe % 2 == 0 && a.dtype != DType::boolean;
    const Bits free = is_any ? a.part_mask : 0;
    return {{integer(a, recipe, random), integer(b, recipe, random)}, {free, free}};
  }
  const auto free_bits = [&](const FloatFormat& format) {
    return format.sign_bit | (recipe >= hard_recipes - 1 ? format.hidden_bit() - 1 : 0);
  };
  Draw drawn{};
  for (int part = 0; part < a.parts; ++part) {
    // Either operand takes either role.
    const std::size_t first = random.next() & 1;
    const std::array makers{FloatMaker(a.format, random), FloatMaker(b.format, random)};
    const auto [x, y] = float_pair(makers[first], makers[1 - first], recipe, random);
    drawn.pair[first] |= x << (part * a.part_bits);
    drawn.pair[1 - first] |= y << (part * a.part_bits);
    drawn.free[0] |= free_bits(a.format) << (part * a.part_bits);
    drawn.free[1] |= free_bits(b.format) << (part * a.part_bits);
  }
  return drawn;
}

Bits draw_partner(const ElementType& type, const ElementType& factor_type, Bits factor,
                  Random& random) {
  FloatMaker maker(type.format, random);
  const FloatFormat& format = factor_type.format;
  const int exponent =
      static_cast<int>(format.magnitude(factor_type.part(factor, 0)) >> format.fraction_bits) -
      format.bias;
  const int end = random.between(0, 3) == 0 ? maker.min_exponent() : maker.max_exponent();
  const int wanted = end - random.between(0, 1) - exponent;
  return maker.make(wanted, maker.any_fraction());
}

}  // namespace exactops::verify

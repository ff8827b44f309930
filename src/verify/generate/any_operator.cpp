#include "verify/generate/any_operator.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/sizes.hpp"
#include "verify/generate/edges.hpp"
#include "verify/signature/answers.hpp"

namespace exactops::verify {
namespace {

// Each statement draws one number, since the order of a call's arguments varies by compiler.
class RowMaker {
 public:
  RowMaker(const std::vector<ElementType>& types, Random random) : types_(types), random_(random) {}

  Row make(Mix mix) {
    for (std::size_t k = 0; k < types_.size(); ++k) draw_alone(k, Data::ordinary);
    if (mix == Mix::ordinary) return row_;
    const std::size_t one = random_.below(types_.size());
    // Of 16 rows of hard data, the last 5 stay ordinary.
    switch (mix == Mix::edges ? random_.between(0, 3) : random_.between(0, 15)) {
      case 0: set(one, random_.pick(edges_of(types_[one].dtype))); break;
      case 1:
        for_all([&](std::size_t k) { set(k, random_.pick(edges_of(types_[k].dtype))); });
        break;
      case 2: for_all([&](std::size_t k) { set_special(k); }); break;
      case 3:
        draw_alone(one, Data::hard);
        set_nearly_equal(one);
        break;
      case 4: set_nearly_equal(one); break;
      case 5: set_tie_of_sum(one); break;
      case 6: set_product(one); break;
      case 7: for_all([&](std::size_t k) { draw_alone(k, Data::hard); }); break;
      // exp overflows float16 at 11, float32 at 89 and float64 at 710, and tanh saturates sooner.
      case 8: set_scaled(one, 2, 10); break;
      // Where exp(x) - 1 and log(1 + x) cancel.
      case 9: set_scaled(one, -30, -4); break;
      case 10: for_all([&](std::size_t k) { set_half_integer(k); }); break;
      default: break;
    }
    return row_;
  }

 private:
  template <class Set>
  void for_all(Set set_one) {
    for (std::size_t k = 0; k < types_.size(); ++k) set_one(k);
  }

  void set(std::size_t k, Bits value, Bits free = 0) {
    row_.values[k] = value;
    row_.free[k] = free;
  }

  void draw_alone(std::size_t k, Data data) {
    const Draw drawn = draw(types_[k], types_[k], data, random_);
    set(k, drawn.pair[0], drawn.free[0]);
  }

  // A zero, a NaN, an infinity, or the smallest or largest magnitude. These edges come first.
  void set_special(std::size_t k) {
    const std::vector<Bits>& edges = edges_of(types_[k].dtype);
    set(k, edges[random_.below(std::min<std::size_t>(edges.size(), 10))]);
  }

  // Another input of the same kind as input k, or else k itself.
  std::size_t partner_of(std::size_t k) {
    const std::size_t start = random_.below(types_.size());
    for (std::size_t i = 0; i < types_.size(); ++i) {
      const std::size_t other = (start + i) % types_.size();
      const bool is_alike = types_[other].dtype == types_[k].dtype ||
                            (is_real_float(types_[other].dtype) && is_real_float(types_[k].dtype));
      if (other != k && is_alike) return other;
    }
    return k;
  }

  [[nodiscard]] double value(std::size_t k) const { return types_[k].to_double(row_.values[k]); }

  // Equal or opposite values, or nearly so: a comparison's boundary, and a sum that cancels.
  void set_nearly_equal(std::size_t k) {
    const std::size_t other = partner_of(k);
    const ElementType& type = types_[other];
    row_.free[k] = 0;
    if (!is_real_float(type.dtype)) return set(other, row_.values[k]);
    const Bits sign = random_.next() & type.format.sign_bit;
    const Bits low_bits = random_.between(0, 1) == 0 ? 0 : random_.below(8);
    set(other, round_once(value(k), type.dtype) ^ sign ^ low_bits, type.format.sign_bit);
  }

  // Half a unit in the last place of input k, or three halves.
  void set_tie_of_sum(std::size_t k) {
    const std::size_t other = partner_of(k);
    if (other == k || !is_real_float(types_[k].dtype)) return draw_alone(k, Data::hard);
    const FloatFormat& format = types_[k].format;
    const int exponent =
        static_cast<int>(format.magnitude(row_.values[k]) >> format.fraction_bits) - format.bias;
    const double halves = random_.between(0, 1) * 2 + 1;
    const Bits sign_bit = types_[other].format.sign_bit;
    const Bits sign = random_.next() & sign_bit;
    set(other,
        sign | round_once(std::ldexp(halves, exponent - format.fraction_bits - 1),
                          types_[other].dtype),
        sign_bit);
  }

  // A product that is a tie, or that lies at an end of the range.
  void set_product(std::size_t k) {
    const std::size_t other = partner_of(k);
    const Draw drawn = draw(types_[k], types_[other], Data::hard, random_);
    set(k, drawn.pair[0], drawn.free[0]);
    set(other, drawn.pair[1], drawn.free[1]);
  }

  // The ordinary value of input k keeps its sign and its fraction, and gets an exponent in this
  // range.
  void set_scaled(std::size_t k, int lowest, int highest) {
    if (!is_real_float(types_[k].dtype)) return draw_alone(k, Data::hard);
    const FloatFormat& format = types_[k].format;
    const int exponent = random_.between(std::max(lowest, 1 - format.bias),
                                         std::min(highest, format.max_exponent()));
    const Bits kept = format.sign_bit | (format.hidden_bit() - 1);
    row_.values[k] = (row_.values[k] & kept) | format.power_of_two(exponent);
  }

  // The ties of rounding to an integer, and the exact cases of a power or a remainder.
  void set_half_integer(std::size_t k) {
    if (is_real_float(types_[k].dtype))
      set(k, round_once(random_.between(-17, 17) / 2.0, types_[k].dtype));
  }

  const std::vector<ElementType>& types_;
  Random random_;
  Row row_{};
};

// Every edge, if the input is large enough. Its ends stay ordinary: they may be a broadcast input's
// only values, and a NaN there would hide a fault of position.
void place_edges_and_ends(Tensor& input, Random& random) {
  const ElementType type(input.dtype());
  const std::vector<Bits>& edges = edges_of(type.dtype);
  const std::int64_t count = input.element_count();
  const std::int64_t inner = count - 2;
  if (inner >= std::ssize(edges)) {
    std::int64_t step = inner * 5 / 13 + 1;
    while (std::gcd(step, inner) != 1) ++step;
    auto position = static_cast<std::int64_t>(random.next() % magnitude(inner));
    for (const Bits edge : edges) {
      type.store(input.data(), 1 + position, edge);
      position = (position + step) % inner;
    }
  }
  for (const std::int64_t end : {std::int64_t{0}, count - 1}) {
    if (count != 0) type.store(input.data(), end, draw_pair(type, type, Data::ordinary, random)[0]);
  }
}

}  // namespace

void draw_for_any_operator(std::vector<Tensor>& inputs, Mix mix, std::uint64_t seed,
                           const Workers& workers) {
  std::vector<ElementType> types;
  for (const Tensor& input : inputs) types.emplace_back(input.dtype());
  fill_from_rows(
      inputs, [&](Random random, Row& row) { row = RowMaker(types, random).make(mix); }, seed,
      workers);
  if (mix != Mix::hard) return;
  Random random(~seed, 0);
  for (Tensor& input : inputs) place_edges_and_ends(input, random);
}

}  // namespace exactops::verify

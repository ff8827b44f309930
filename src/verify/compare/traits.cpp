#include "verify/compare/traits.hpp"

#include <algorithm>
#include <cmath>
#include <string_view>

#include "core/text.hpp"
#include "verify/base/significance.hpp"

namespace exactops::verify {
namespace {

using PartTest = bool (*)(const ElementType&, Bits);

bool is_nan(const ElementType& type, Bits x) { return type.is_float() && type.format.is_nan(x); }
bool is_infinite(const ElementType& type, Bits x) {
  return type.is_float() && type.format.is_infinite(x);
}
bool is_subnormal(const ElementType& type, Bits x) {
  return type.is_float() && type.format.is_subnormal(x);
}
bool is_zero(const ElementType& type, Bits x) { return type.is_zero(x); }
bool is_negative(const ElementType& type, Bits x) { return type.rank(x) < 0; }

template <int Exponent>
bool is_above(const ElementType& type, Bits x) {
  return std::abs(type.number(x)) >= std::ldexp(1.0, Exponent);
}

// One element of a chunk. Most traits need little of it, and a whole Sample is slow to make.
struct Element {
  [[nodiscard]] Bits expected() const { return comparison.type.load(reader.expected(), place); }
  [[nodiscard]] Bits actual() const { return comparison.type.load(reader.actual(), place); }

  const Comparison& comparison;
  const ChunkReader& reader;
  std::int32_t place;
};

template <PartTest Test>
bool operand(const Element& element) {
  const Comparison& comparison = element.comparison;
  if (!comparison.signature->is_elementwise) return false;
  for (std::size_t k = 0; k < comparison.operands.size(); ++k) {
    const ElementType& type = comparison.operand_types[k];
    const Bits value = type.load(element.reader.operand(k), element.place);
    if (type.any_part(value, [&](Bits x) { return Test(type, x); })) return true;
  }
  return false;
}

template <PartTest Test>
bool result(const Element& element) {
  const ElementType& type = element.comparison.type;
  return type.any_part(element.expected(), [&](Bits x) { return Test(type, x); });
}

template <int Part>
bool keeps_part(const Element& element) {
  const ElementType& type = element.comparison.type;
  return type.parts == 2 &&
         type.same_value(type.part(element.expected(), Part), type.part(element.actual(), Part));
}

bool differs_in_sign(const Element& element) {
  const ElementType& type = element.comparison.type;
  for (int i = 0; i < type.parts; ++i) {
    if (type.format.magnitude(type.part(element.expected(), i)) !=
        type.format.magnitude(type.part(element.actual(), i))) {
      return false;
    }
  }
  return true;
}

// For results that are 1 ULP apart, the last bit of the one nearer to zero. That is the last bit
// that rounding keeps, if the exact result lies between the two.
template <Bits Parity>
bool has_kept_bit(const Element& element) {
  const Bits low = std::min(element.expected(), element.actual());
  const Bits high = std::max(element.expected(), element.actual());
  return element.comparison.type.is_float() && high - low == 1 && low % 2 == Parity;
}

struct Trait {
  // Of the traits in one group, only the first that holds is worth saying.
  enum Group : std::uint8_t { difference, operands, expected } group;
  bool (*holds)(const Element&);
  std::string_view phrase;
};

constexpr std::array<Trait, SharedTraits::trait_count> table{{
    {Trait::difference, differs_in_sign, "only the sign is wrong"},
    {Trait::difference, keeps_part<1>, "only real parts"},
    {Trait::difference, keeps_part<0>, "only imaginary parts"},
    {Trait::difference, has_kept_bit<0>, "only where the kept bit is even"},
    {Trait::difference, has_kept_bit<1>, "only where the kept bit is odd"},
    {Trait::operands, operand<is_nan>, "only where an operand is NaN"},
    {Trait::operands, operand<is_infinite>, "only where an operand is infinite"},
    {Trait::operands, operand<is_zero>, "only where an operand is zero"},
    {Trait::operands, operand<is_subnormal>, "only where an operand is subnormal"},
    {Trait::operands, operand<is_above<126>>, "only where an operand is above 2^126, or at it"},
    {Trait::operands, operand<is_above<64>>, "only where an operand is above 2^64, or at it"},
    {Trait::operands, operand<is_above<53>>, "only where an operand is above 2^53, or at it"},
    {Trait::operands, operand<is_above<24>>, "only where an operand is above 2^24, or at it"},
    {Trait::operands, operand<is_above<11>>, "only where an operand is above 2^11, or at it"},
    {Trait::operands, operand<is_negative>, "only where an operand is negative"},
    {Trait::expected, result<is_nan>, "only where the result should be NaN"},
    {Trait::expected, result<is_infinite>, "only where the result should be infinite"},
    {Trait::expected, result<is_zero>, "only where the result should be zero"},
    {Trait::expected, result<is_subnormal>, "only where the result should be subnormal"},
    {Trait::expected, result<is_negative>, "only where the result should be negative"},
}};

}  // namespace

SharedTraits::SharedTraits(const Comparison& comparison, const ChunkReader& reader,
                           const Places& wrong) {
  for (std::size_t i = 0; i < wrong.size() && !values_differ_; ++i)
    add_value({comparison.type.dtype, comparison.type.load(reader.actual(), wrong[i])});
  const Places background = reader.background_places();
  background_ = std::ssize(background);
  for (std::size_t i = 0; i < table.size(); ++i) {
    const auto holds = [&](std::int32_t place) {
      return table[i].holds({comparison, reader, place});
    };
    if (std::ranges::all_of(wrong, holds)) {
      holders_[i] = std::ranges::count_if(background, holds);
    } else {
      traits_ &= ~(1U << i);
    }
  }
}

void SharedTraits::add_value(const Value& value) {
  values_differ_ |= value_.value_or(value) != value;
  value_ = value;
}

void SharedTraits::merge(const SharedTraits& other) {
  traits_ &= other.traits_;
  background_ += other.background_;
  for (std::size_t i = 0; i < trait_count; ++i) holders_[i] += other.holders_[i];
  values_differ_ |= other.values_differ_;
  if (other.value_) add_value(*other.value_);
}

std::vector<std::string> SharedTraits::describe(std::int64_t count) const {
  std::vector<std::string> phrases;
  if (count < 2) return phrases;
  if (!values_differ_ && value_->first != DType::boolean) {
    const ElementType type(value_->first);
    phrases.push_back(fmt::format("all are {} in hex, which is {}", type.hex(value_->second),
                                  type.decimal(value_->second)));
  }
  std::optional<Trait::Group> said;
  for (std::size_t i = 0; i < table.size(); ++i) {
    const Trait& trait = table[i];
    if ((traits_ >> i & 1) == 0 || said == trait.group) continue;
    // A trait of the difference itself cannot be counted among the right elements.
    constexpr double chance_of_a_difference = 0.25;
    const double chance = trait.group == Trait::difference
                              ? chance_of_a_difference
                              : static_cast<double>(holders_[i]) / static_cast<double>(background_);
    const double bits = -std::log2(chance) * static_cast<double>(count);
    // A trait that nearly all elements have tells nothing about the wrong ones.
    const bool is_common =
        trait.group != Trait::difference && is_nearly_all(holders_[i], background_);
    if (is_common || !is_significant(bits, trait_count)) continue;
    phrases.emplace_back(trait.phrase);
    said = trait.group;
  }
  return phrases;
}

}  // namespace exactops::verify

#include "verify/compare/traits.hpp"

#include <algorithm>
#include <cmath>
#include <string_view>

#include "core/text.hpp"

namespace exactops::verify {
namespace {

using PartTest = bool (*)(const ElementType&, Bits);

bool is_nan(const ElementType& type, Bits x) { return type.is_float() && type.format.is_nan(x); }
bool is_infinite(const ElementType& type, Bits x) {
  return type.is_float() && type.format.magnitude(x) == type.format.infinity;
}
bool is_subnormal(const ElementType& type, Bits x) {
  return type.is_float() && type.format.is_subnormal(x);
}
bool is_zero(const ElementType& type, Bits x) { return type.is_zero(x); }
bool is_negative(const ElementType& type, Bits x) { return type.rank(x) < 0; }

template <int Exponent>
bool is_above(const ElementType& type, Bits x) {
  const double value = type.is_float() ? type.to_double(x) : static_cast<double>(type.rank(x));
  return std::abs(value) >= std::ldexp(1.0, Exponent);
}

template <PartTest Test>
bool operand(const Comparison& comparison, const Sample& sample) {
  if (!comparison.model->is_elementwise) return false;
  for (std::size_t k = 0; k < comparison.operands.size(); ++k) {
    const ElementType& type = comparison.operand_types[k];
    if (type.any_part(sample.inputs[k], [&](Bits x) { return Test(type, x); })) return true;
  }
  return false;
}

template <PartTest Test>
bool result(const Comparison& comparison, const Sample& sample) {
  return comparison.type.any_part(sample.expected,
                                  [&](Bits x) { return Test(comparison.type, x); });
}

template <int Part>
bool keeps_part(const Comparison& comparison, const Sample& sample) {
  const ElementType& type = comparison.type;
  return type.parts == 2 &&
         type.same_value(type.part(sample.expected, Part), type.part(sample.actual, Part));
}

bool differs_in_sign(const Comparison& comparison, const Sample& sample) {
  return !comparison.type.any_part(sample.expected ^ sample.actual, [&](Bits x) {
    return comparison.type.format.magnitude(x) != 0;
  });
}

struct Trait {
  // Of the traits in one group, only the first that holds is worth saying.
  enum Group : std::uint8_t { difference, operands, expected } group;
  bool (*holds)(const Comparison&, const Sample&);
  std::string_view phrase;
};

constexpr std::array<Trait, 18> table{{
    {Trait::difference, differs_in_sign, "only the sign is wrong"},
    {Trait::difference, keeps_part<1>, "only real parts"},
    {Trait::difference, keeps_part<0>, "only imaginary parts"},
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

void SharedTraits::add_value(Bits value) {
  values_differ_ |= value_.value_or(value) != value;
  value_ = value;
}

void SharedTraits::add(const Comparison& comparison, const Sample& sample) {
  add_value(sample.actual);
  traits_ &= (1U << table.size()) - 1;
  for (std::uint32_t rest = traits_; rest != 0; rest &= rest - 1) {
    const int i = std::countr_zero(rest);
    if (!table[static_cast<std::size_t>(i)].holds(comparison, sample)) traits_ &= ~(1U << i);
  }
}

void SharedTraits::merge(const SharedTraits& other) {
  traits_ &= other.traits_;
  values_differ_ |= other.values_differ_;
  if (other.value_) add_value(*other.value_);
}

std::vector<std::string> SharedTraits::describe(const Comparison& comparison, std::int64_t count,
                                                const std::vector<Sample>& background) const {
  std::vector<std::string> phrases;
  if (count < 2) return phrases;
  if (!values_differ_ && comparison.type.dtype != DType::boolean) {
    phrases.push_back(fmt::format("all are {}", comparison.type.hex(*value_)));
  }
  std::optional<Trait::Group> said;
  for (std::size_t i = 0; i < table.size(); ++i) {
    const Trait& trait = table[i];
    if ((traits_ >> i & 1) == 0 || said == trait.group) continue;
    const auto holders = std::count_if(background.begin(), background.end(),
                                       [&](const Sample& s) { return trait.holds(comparison, s); });
    const double chance =
        trait.group == Trait::difference
            ? 0.25
            : static_cast<double>(holders) / static_cast<double>(background.size());
    if (chance > 0.9 || std::pow(chance, static_cast<double>(count)) > 0.001) continue;
    phrases.emplace_back(trait.phrase);
    said = trait.group;
  }
  return phrases;
}

}  // namespace exactops::verify

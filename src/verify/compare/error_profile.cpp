#include "verify/compare/error_profile.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <string_view>
#include <utility>

#include "core/sizes.hpp"
#include "verify/base/significance.hpp"
#include "verify/base/wording.hpp"
#include "verify/compare/distance.hpp"

namespace exactops::verify {
namespace {

enum class ValueClass : std::uint8_t { zero, subnormal, normal, infinite, nan, nonzero_integer };
constexpr std::array<std::string_view, 6> class_names{"zero",     "subnormal", "normal",
                                                      "infinite", "NaN",       "nonzero"};

ValueClass class_of(const ElementType& type, Bits part) {
  const Bits size = type.format.magnitude(part);
  if (size == 0) return ValueClass::zero;
  if (!type.is_float()) return ValueClass::nonzero_integer;
  if (size < type.format.hidden_bit()) return ValueClass::subnormal;
  if (type.format.is_finite(part)) return ValueClass::normal;
  return type.format.is_nan(part) ? ValueClass::nan : ValueClass::infinite;
}

}  // namespace

void Sides::merge(const Sides& other) {
  for (std::size_t i = 0; i < counts_.size(); ++i) counts_[i] += other.counts_[i];
}

bool Sides::are_two_sided() const { return !is_nearly_all(commonest(), count()); }

std::string_view Sides::one_side() const {
  constexpr std::array<std::string_view, 4> names{"toward zero", "away from zero", "too low",
                                                  "too high"};
  if (count() < significant_count || are_two_sided()) return "";
  return names[static_cast<std::size_t>(std::ranges::max_element(counts_) - counts_.begin())];
}

ErrorProfile::Values ErrorProfile::Values::of(ElementType type, const std::byte* chunk,
                                              const Places& places) {
  Values values;
  // Magnitudes are ordered as the values are, so only the two ends need to become numbers.
  constexpr std::uint64_t none = std::numeric_limits<std::uint64_t>::max();
  std::uint64_t least = none;
  std::uint64_t most = 0;
  for (const std::int32_t place : places) {
    const Bits element = type.load(chunk, place);
    for (int i = 0; i < type.parts; ++i) {
      const Bits part = type.part(element, i);
      ++values.classes[static_cast<std::size_t>(class_of(type, part))];
      const std::uint64_t size = type.size_of_part(part);
      if (size == 0 || !type.is_finite(part)) continue;
      least = std::min(least, size);
      most = std::max(most, size);
    }
  }
  if (least == none) return values;
  values.smallest = type.is_float() ? type.to_double(least) : static_cast<double>(least);
  values.largest = type.is_float() ? type.to_double(most) : static_cast<double>(most);
  return values;
}

void ErrorProfile::Values::merge(const Values& other) {
  for (std::size_t i = 0; i < classes.size(); ++i) classes[i] += other.classes[i];
  smallest = std::min(smallest, other.smallest);
  largest = std::max(largest, other.largest);
}

ErrorProfile::ErrorProfile(const Comparison& comparison, const ChunkReader& reader,
                           const Places& wrong, const SharedTraits& traits)
    : count_(std::ssize(wrong)), traits_(traits), has_integers_(!comparison.type.is_float()) {
  if (wrong.empty()) return;
  const ElementType type = comparison.type;
  for (const std::int32_t i : wrong) {
    const Bits expected = type.load(reader.expected(), i);
    const Bits actual = type.load(reader.actual(), i);
    for (int part = 0; part < type.parts; ++part) {
      add_error(type, type.part(expected, part), type.part(actual, part));
    }
  }
  // Such an operator may give an index, or gather a row. A wrong one is unrelated to the right one.
  if (comparison.signature->takes_row_data() &&
      (has_integers_ || largest_relative_ > largest_related_error)) {
    largest_relative_ = std::numeric_limits<double>::infinity();
  }
  if (comparison.signature->outputs[comparison.output_index].ties_in) sides_ = {};
  if (!comparison.signature->is_elementwise) return;
  const Places background = reader.background_places();
  for (std::size_t k = 0; k < comparison.operands.size(); ++k) {
    const ElementType own = comparison.operand_types[k];
    Operand operand{comparison.signature->operand_name(k),
                    Values::of(own, reader.operand(k), wrong),
                    Values::of(own, reader.operand(k), background)};
    // Of two bools, a wrong result nearly always equals one.
    if (own.dtype == type.dtype && type.dtype != DType::boolean) {
      operand.copies = std::ranges::count_if(wrong, [&](std::int32_t i) {
        return type.load(reader.operand(k), i) == type.load(reader.actual(), i);
      });
    }
    operands_.push_back(std::move(operand));
  }
}

inline void ErrorProfile::add_error(const ElementType& type, Bits expected, Bits actual) {
  const FloatFormat& format = type.format;
  const int nans = type.is_float() ? int{format.is_nan(expected)} + int{format.is_nan(actual)} : 0;
  // The right part of a complex element may be a NaN with other bits.
  if (expected == actual || (nans == 2 && type.parts == 2)) return;
  ++wrong_parts_;
  changed_bits_ |= expected ^ actual;
  const bool is_finite = type.is_finite(expected) && type.is_finite(actual);
  non_finite_ += is_finite || nans == 2 ? 0 : 1;
  const std::int64_t right = type.rank(expected);
  const std::int64_t given = type.rank(actual);
  if (nans != 0 || right == given) return;

  sides_.add(type, expected, actual);
  if (!is_finite) return;
  const Bits ulps = ulps_between(right, given);
  fewest_ulps_ = std::min(fewest_ulps_, ulps);
  most_ulps_ = std::max(most_ulps_, ulps);
  replaces_zero_ |= right == 0;
  if (right == 0) return;
  const double value = type.number(expected);
  const double error = type.is_float() ? type.number(actual) - value : static_cast<double>(ulps);
  // Few errors are the largest so far, and a division is slow.
  if (std::abs(error) >= largest_relative_ * std::abs(value))
    largest_relative_ = std::max(largest_relative_, std::abs(error / value));
}

void ErrorProfile::merge(const ErrorProfile& other) {
  if (other.count_ == 0) return;
  if (count_ == 0) operands_ = other.operands_;
  if (!std::ranges::equal(operands_, other.operands_, {}, &Operand::name, &Operand::name)) {
    operands_.clear();
  }
  for (std::size_t k = 0; count_ != 0 && k < operands_.size(); ++k) {
    operands_[k].wrong.merge(other.operands_[k].wrong);
    operands_[k].background.merge(other.operands_[k].background);
    operands_[k].copies += other.operands_[k].copies;
  }
  has_integers_ = (count_ != 0 && has_integers_) || other.has_integers_;
  count_ += other.count_;
  traits_.merge(other.traits_);
  wrong_parts_ += other.wrong_parts_;
  sides_.merge(other.sides_);
  non_finite_ += other.non_finite_;
  fewest_ulps_ = std::min(fewest_ulps_, other.fewest_ulps_);
  most_ulps_ = std::max(most_ulps_, other.most_ulps_);
  largest_relative_ = std::max(largest_relative_, other.largest_relative_);
  replaces_zero_ |= other.replaces_zero_;
  changed_bits_ |= other.changed_bits_;
}

std::vector<std::string> ErrorProfile::describe_errors() const {
  std::vector<std::string> phrases;
  const bool is_near = largest_relative_ <= largest_related_error && !replaces_zero_;
  const bool is_constant = fewest_ulps_ == most_ulps_;
  std::string size;
  if (most_ulps_ != 0 && (is_constant ? count_ > 1 || is_near : is_near)) {
    size = fmt::format("{}{}{}", is_constant ? "" : "up to ", fmt::group_digits(most_ulps_),
                       has_integers_ ? "" : " ULP");
  }
  const std::int64_t most = sides_.commonest();
  if (is_one_sided()) {
    const char* const often = most == wrong_parts_ ? "always" : "mostly";
    const bool has_one_size = is_constant && !size.empty() && non_finite_ == 0;
    if (has_one_size) size += ' ';
    phrases.push_back(fmt::format("{} {}{}",
                                  most == sides_.count() && most != wrong_parts_
                                      ? "apart from NaNs and signs of zero, always"
                                      : often,
                                  has_one_size ? std::exchange(size, "") : "", sides_.one_side()));
  } else if (sides_.count() >= significant_count) {
    phrases.emplace_back("on both sides of the right result");
  }
  if (!size.empty()) {
    phrases.push_back(fmt::format("{}off by {}", non_finite_ != 0 ? "finite ones are " : "", size));
  }
  if (largest_relative_ != 0 && std::isfinite(largest_relative_)) {
    phrases.push_back(fmt::format("largest relative error {:.2g}", largest_relative_));
  }
  if (non_finite_ != 0) {
    phrases.push_back(
        fmt::format("a NaN or an infinity is gained or lost in {}",
                    non_finite_ == wrong_parts_ ? "each" : counted(non_finite_, "element")));
  }
  // In a float, the lowest bit and the sign have phrases of their own.
  const bool is_said = !has_integers_ && (changed_bits_ == 1 || !is_near || most_ulps_ == 0);
  if (count_ >= significant_count && std::has_single_bit(changed_bits_) && !is_said) {
    phrases.push_back(fmt::format("only bit {} differs", std::countr_zero(changed_bits_)));
  }
  return phrases;
}

std::vector<std::string> ErrorProfile::describe_values() const {
  std::vector<std::string> phrases;
  const auto copied = std::ranges::max_element(operands_, {}, &Operand::copies);
  // Zeros that equal a zero operand are no copies.
  const auto is_all_zero = [](const Values& values) { return values.largest == 0; };
  if (copied != operands_.end() && !is_all_zero(copied->wrong) &&
      is_nearly_all(copied->copies, count_)) {
    phrases.push_back(copied->copies == count_
                          ? fmt::format("every wrong value equals the input {}", copied->name)
                          : fmt::format("{} of the {} equal the input {}", grouped(copied->copies),
                                        counted(count_, "wrong value"), copied->name));
  }
  const std::vector<std::string> shared = traits_.describe(count_);
  phrases.insert(phrases.end(), shared.begin(), shared.end());
  return phrases;
}

// Returns nothing unless the wrong elements would hardly have missed the other classes by chance.
std::string ErrorProfile::describe_classes(const Operand& operand) const {
  std::vector<std::string_view> shown;
  std::vector<std::string_view> spared;
  double in_shown = 0;
  double in_all = 0;
  for (std::size_t i = 0; i < class_names.size(); ++i) {
    const auto seen = static_cast<double>(operand.background.classes[i]);
    const bool is_shown = operand.wrong.classes[i] != 0;
    if (is_shown || seen != 0) (is_shown ? shown : spared).push_back(class_names[i]);
    in_shown += is_shown ? seen : 0;
    in_all += seen;
  }
  const double bits = static_cast<double>(count_) * std::log2((in_all + 1) / (in_shown + 1));
  if (spared.empty() || !is_significant(bits, class_names.size())) return "";
  return fmt::format("wrong where {} is {}, and never where it is {}", operand.name,
                     listed(shown, "or"), listed(spared, "or"));
}

std::string ErrorProfile::describe_range(const Operand& operand) const {
  const auto binades = [](const Values& values) {
    return std::log2(values.largest) - std::log2(values.smallest);
  };
  const Values& wrong = operand.wrong;
  const bool is_one_value = wrong.smallest == wrong.largest;
  const std::int64_t in_range =
      wrong.classes[static_cast<std::size_t>(ValueClass::subnormal)] +
      wrong.classes[static_cast<std::size_t>(ValueClass::normal)] +
      wrong.classes[static_cast<std::size_t>(ValueClass::nonzero_integer)];
  if (in_range < (is_one_value ? 2 : significant_count) || operand.background.largest == 0 ||
      2 * binades(wrong) >= binades(operand.background)) {
    return "";
  }
  const auto all = std::accumulate(wrong.classes.begin(), wrong.classes.end(), std::int64_t{0});
  return fmt::format("{}only where |{}| is {}",
                     in_range == all ? "" : "among finite values other than 0, ", operand.name,
                     is_one_value
                         ? fmt::format("{:.9g}", wrong.largest)
                         : fmt::format("from {:.4g} to {:.4g}", wrong.smallest, wrong.largest));
}

std::vector<std::string> ErrorProfile::describe_operands() const {
  std::vector<std::string> phrases;
  for (const Operand& operand : operands_) {
    phrases.push_back(describe_classes(operand));
    phrases.push_back(describe_range(operand));
  }
  std::erase(phrases, "");
  return phrases;
}

std::vector<std::string> ErrorProfile::describe() const {
  std::vector<std::string> phrases = describe_errors();
  for (const std::vector<std::string>& more : {describe_values(), describe_operands()}) {
    phrases.insert(phrases.end(), more.begin(), more.end());
  }
  return phrases;
}

}  // namespace exactops::verify

#include "verify/diagnose/approximate_divide.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numbers>
#include <set>

#include "core/sizes.hpp"
#include "verify/base/wording.hpp"
#include "verify/diagnose/thresholds.hpp"
#include "verify/generate/prefill.hpp"

namespace exactops::verify {
namespace {

constexpr Faults by_estimate = faults_of(Fault::approximate_divide);
constexpr int float32_digits = std::numeric_limits<float>::digits;

// A wrong result that is a normal number near the right one. All values are magnitudes.
struct SmallError {
  Sample sample;
  Division division;
  double exact;
  double right;
  double actual;
  // Positive if the actual result is the larger.
  std::int64_t ulps;

  [[nodiscard]] double relative() const { return std::abs(actual / exact - 1); }
  // How far the exact quotient lies from the right result toward the actual one, in ULP. It is
  // between -0.5 and 0.5.
  [[nodiscard]] double lean() const {
    return (exact - right) / (actual - right) * static_cast<double>(magnitude(ulps));
  }
};

using SmallErrors = std::vector<SmallError>;

std::optional<SmallError> small_error_of(const ElementType& type, const Sample& sample,
                                         const Division& division) {
  const auto is_normal = [&](Bits x) {
    return type.is_finite(x) && type.format.magnitude(x) >= type.format.hidden_bit();
  };
  if (!is_normal(sample.expected) || !is_normal(sample.actual)) return std::nullopt;
  const double right = type.to_double(sample.expected);
  const double actual = type.to_double(sample.actual);
  if (std::abs(actual / right - 1) > threshold::largest_error_in_ulps) return std::nullopt;
  return SmallError{sample,
                    division,
                    std::abs(division.quotient()),
                    std::abs(right),
                    std::abs(actual),
                    static_cast<std::int64_t>(sample.actual - sample.expected)};
}

double significand_of(double x) { return std::abs(std::scalbn(x, -std::ilogb(x))); }

// The number of so many significant bits that gives the actual result if the dividend is multiplied
// by it, as an integer. Zero, if there is none.
Bits reciprocal_behind(const SmallError& error, int digits) {
  const double dividend = significand_of(error.division.dividend);
  const double actual = significand_of(error.actual);
  const double nearest = std::round(std::scalbn(significand_of(actual / dividend), digits - 1));
  for (const double candidate : {nearest, nearest - 1, nearest + 1}) {
    if (significand_of(static_cast<float>(dividend * candidate)) == actual) {
      return static_cast<Bits>(candidate);
    }
  }
  return 0;
}

// The mark of an unrefined estimate: each result is the dividend times a number of few bits.
bool have_short_reciprocals(const SmallErrors& errors) {
  double bits = 0;
  for (const SmallError& error : errors) {
    const Bits reciprocal = reciprocal_behind(error, threshold::widest_estimate_bits);
    if (reciprocal == 0) return false;
    // A result beside a short number may have been rounded to it.
    if (magnitude(error.ulps) <= threshold::noise_ulps) continue;
    bits += float32_digits - threshold::widest_estimate_bits + std::countr_zero(reciprocal);
  }
  return bits >= threshold::enough_bits_for_several_tests;
}

// The mark of a refined estimate. A small error before the last rounding mostly changes the results
// that were about to round the other way. An error after it has no such preference.
bool lean_toward_ties(const SmallErrors& errors) {
  const auto is_other_neighbour = [](const SmallError& error) {
    return magnitude(error.ulps) == 1 && error.lean() >= 0;
  };
  // Another rounding mode picks the other neighbour too, but wherever the quotient lies between
  // them.
  const double lowest = std::ranges::all_of(errors, is_other_neighbour) ? 0 : -0.5;
  double excess = 0;
  for (const SmallError& error : errors) excess += (error.lean() - lowest) / (0.5 - lowest) - 0.5;
  // By chance each term is uniform, with a variance of 1/12, and their sum is normal.
  const double variance = static_cast<double>(errors.size()) / 12;
  const double bits = excess * excess / (2 * variance) * std::numbers::log2e;
  return excess > 0 && bits >= threshold::enough_bits_for_several_tests;
}

// Whether the wrong results show a mask, or a forced last bit.
bool are_masked(const SmallErrors& errors) {
  const auto is_constant = [&](auto property) {
    return std::ranges::all_of(errors, [&](const SmallError& error) {
      return property(error.sample) == property(errors[0].sample);
    });
  };
  return is_constant([](const Sample& each) { return each.actual % 2; }) ||
         is_constant([](const Sample& each) { return each.actual ^ each.expected; });
}

// Whether the errors are large and varied, as those of a wrong constant are not.
bool vary_widely(const SmallErrors& errors) {
  const auto [least, most] = std::ranges::minmax(errors, {}, &SmallError::relative);
  return magnitude(most.ulps) > threshold::refined_estimate_ulps &&
         least.relative() < threshold::estimate_error_spread * most.relative();
}

// Whether the errors are spread as those of an estimate are, which depend on the operands'
// significands alone.
bool scatter_as_an_estimates(const SmallErrors& errors, bool is_float32) {
  std::set<std::pair<double, double>> operands;
  std::map<std::pair<double, double>, std::int64_t> ulps_by_significands;
  SmallErrors distinct;
  std::int64_t repeats = 0;
  std::int64_t equal_repeats = 0;
  for (const SmallError& error : errors) {
    const Division& division = error.division;
    if (division.has_tiny_divisor() || division.has_huge_divisor() ||
        !operands.emplace(division.dividend, division.divisor).second) {
      continue;
    }
    const auto [known, is_new] = ulps_by_significands.emplace(
        std::pair(significand_of(division.dividend), significand_of(division.divisor)), error.ulps);
    if (is_new) distinct.push_back(error);
    repeats += is_new ? 0 : 1;
    equal_repeats += !is_new && known->second == error.ulps ? 1 : 0;
  }
  if (std::ssize(distinct) < threshold::enough_elements || are_masked(distinct)) return false;
  // An error in the steps that make the divisor would scatter alike. But its results would not all
  // be multiples of the dividend, which only a float32 result can show.
  const bool blames_the_divide = std::ranges::all_of(distinct, [&](const SmallError& error) {
    return error.division.is_reciprocal ||
           (is_float32 && reciprocal_behind(error, float32_digits) != 0);
  });
  const bool repeat_at_other_exponents =
      equal_repeats >= threshold::enough_elements &&
      threshold::estimate_repeats_share.is_reached(equal_repeats, repeats);
  return blames_the_divide &&
         (lean_toward_ties(distinct) || (repeat_at_other_exponents && vary_widely(distinct)));
}

// The mark of a refining step: NaNs, for just those operands on which such a step breaks.
bool break_as_refinement_does(const Evidence& evidence, const std::vector<Division>& broken,
                              bool has_small_errors) {
  if (broken.empty() || has_small_errors) return !broken.empty();
  // Narrowing can hide the small errors. Then both ends of the divisor's range must be broken.
  const auto has_infinite_divisor = [](const Division& each) { return std::isinf(each.divisor); };
  const bool lacks_tiny_divisors =
      std::ranges::none_of(evidence.background, [&](const Sample& each) {
        return evidence.comparison.faults->division(each)->has_tiny_divisor();
      });
  return std::ranges::any_of(broken, has_infinite_divisor) &&
         (std::ranges::any_of(broken, &Division::has_tiny_divisor) ||
          (lacks_tiny_divisors && std::ssize(broken) >= threshold::enough_elements));
}

bool follow_from_exact_causes(const FaultModel& model, const std::vector<Sample>& samples) {
  CauseSet causes;
  for (const Cause& cause : all_causes()) {
    if (cause.kind == Cause::Kind::rounding) causes.push_back(&cause);
  }
  const Faults faults = all_faults(causes) - by_estimate;
  Faults hint;
  return std::ranges::all_of(
      samples, [&](const Sample& sample) { return model.can_give(sample, faults, false, hint); });
}

// What describe_approximate_divide gathers.
struct EstimateErrors {
  static constexpr std::array<std::string_view, 7> special_names{
      "NaN for a divisor of zero",
      "NaN for an infinite divisor",
      "NaN for a subnormal divisor",
      "NaN for an infinite dividend",
      "an infinity of the wrong sign for a subnormal divisor",
      "an infinity of the wrong sign for a dividend near the largest float",
      "zero for a divisor of 2^126 or more"};

  double largest_relative = 0;
  std::uint64_t most_ulps = 0;
  // One bit for each of the names.
  unsigned specials = 0;

  void add(const ElementType& type, const Sample& sample, const Division& division) {
    if (const std::optional<SmallError> error = small_error_of(type, sample, division)) {
      largest_relative = std::max(largest_relative, std::abs(error->actual / error->right - 1));
      most_ulps = std::max(most_ulps, magnitude(error->ulps));
      return;
    }
    const double actual = type.to_double(sample.actual);
    const bool is_opposite_infinity =
        std::isinf(actual) && std::signbit(actual) != std::signbit(division.quotient());
    const std::array<bool, special_names.size()> holds{
        std::isnan(actual) && division.divisor == 0,
        std::isnan(actual) && std::isinf(division.divisor),
        std::isnan(actual) && division.divisor != 0 && division.has_tiny_divisor(),
        std::isnan(actual) && std::isinf(division.dividend),
        is_opposite_infinity && division.has_tiny_divisor(),
        is_opposite_infinity && !division.has_tiny_divisor(),
        actual == 0 && division.has_huge_divisor()};
    for (std::size_t i = 0; i < holds.size(); ++i) specials |= holds[i] ? 1U << i : 0;
  }
};

}  // namespace

bool suggests_approximate_divide(const Evidence& evidence) {
  const Comparison& comparison = evidence.comparison;
  const ElementType& type = comparison.type;
  std::vector<Sample> explained;
  SmallErrors errors;
  std::vector<Division> broken;
  for (const Sample& sample : evidence.wrong_samples) {
    const std::optional<Division> division = comparison.faults->division(sample);
    if (!division) return false;
    const std::optional<SmallError> error = small_error_of(type, sample, *division);
    const bool is_nan =
        type.format.is_nan(sample.actual) && sample.actual != unwritten_marker(type);
    if (!evidence.gives(sample, by_estimate)) {
      // Another cause may explain a gross error, but these would be the same fault's.
      if (error || is_nan) return false;
      continue;
    }
    explained.push_back(sample);
    if (error) errors.push_back(*error);
    if (is_nan) broken.push_back(*division);
  }
  const bool is_float32 = type.dtype == DType::float32;
  // Only a 16-bit result has ties, and a fault on those alone is rare.
  const bool is_common = is_float32 || threshold::estimate_wrong_share.is_reached(
                                           evidence.wrong.count, comparison.elements);
  const bool has_mark = break_as_refinement_does(evidence, broken, !errors.empty()) ||
                        (is_float32 && have_short_reciprocals(errors)) ||
                        (is_common && scatter_as_an_estimates(errors, is_float32));
  return has_mark && !follow_from_exact_causes(*comparison.faults, explained);
}

std::string describe_approximate_divide(const Evidence& evidence) {
  const Comparison& comparison = evidence.comparison;
  const auto measure_chunk = [&](const ChunkReader& reader) {
    EstimateErrors part;
    for (const std::int32_t i : reader.places_unlike_expected(reader.actual())) {
      const Sample sample = reader.sample(i);
      if (comparison.type.same_value(sample.expected, sample.actual) ||
          !evidence.gives(sample, by_estimate)) {
        continue;
      }
      part.add(comparison.type, sample, *comparison.faults->division(sample));
    }
    return part;
  };
  EstimateErrors all;
  scan("finding the cause", comparison, evidence.workers, measure_chunk,
       [&](const EstimateErrors& part) {
         all.largest_relative = std::max(all.largest_relative, part.largest_relative);
         all.most_ulps = std::max(all.most_ulps, part.most_ulps);
         all.specials |= part.specials;
         return true;
       });
  std::vector<std::string_view> specials;
  for (std::size_t i = 0; i < EstimateErrors::special_names.size(); ++i) {
    if ((all.specials >> i & 1) != 0) specials.push_back(EstimateErrors::special_names[i]);
  }
  return fmt::format("{}{}Allowing it passes any quotient within 2^{} of the exact one.",
                     all.most_ulps == 0
                         ? ""
                         : fmt::format("On normal results its largest error is {} ULP, or {:.2g} "
                                       "relative. ",
                                       fmt::group_digits(all.most_ulps), all.largest_relative),
                     specials.empty() ? "" : fmt::format("It gives {}. ", listed(specials, "and")),
                     std::ilogb(approximate_divide_bound));
}

}  // namespace exactops::verify

// approximate-divide: the divide started from an estimate of the reciprocal.
//
// No such estimate is published bit for bit, so the fault model is a bound, which any small error
// would meet. The cause is therefore considered only where the errors also bear a mark of an
// estimate.
#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <set>

#include "verify/base/wording.hpp"
#include "verify/causes/causes.hpp"
#include "verify/diagnose/arithmetic.hpp"
#include "verify/generate/prefill.hpp"

namespace exactops::verify {
namespace {

constexpr int float32_digits = std::numeric_limits<float>::digits;
// The widest estimate in hardware is AVX-512's.
constexpr int widest_estimate_digits = 17;
// There are three marks to choose from.
constexpr double marks = 3;

// A wrong result that is a normal number near the right one. All values are magnitudes.
struct SmallError {
  [[nodiscard]] double relative() const { return std::abs(actual / exact - 1); }
  // How far the exact quotient lies from the right result toward the actual one, in ULP. It is
  // between -0.5 and 0.5.
  [[nodiscard]] double lean() const {
    return (exact - right) / (actual - right) * static_cast<double>(magnitude(ulps));
  }

  Division division;
  double exact;
  double right;
  double actual;
  // Positive if the actual result is the larger.
  std::int64_t ulps;
  Bits actual_bits;
  Bits changed_bits;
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
  if (std::abs(actual / right - 1) > largest_related_error) return std::nullopt;
  return SmallError{division,
                    std::abs(division.quotient()),
                    std::abs(right),
                    std::abs(actual),
                    static_cast<std::int64_t>(sample.actual - sample.expected),
                    sample.actual,
                    sample.actual ^ sample.expected};
}

double significand_of(double x) { return std::abs(std::scalbn(x, -std::ilogb(x))); }

// The number of this many significant bits that gives the actual result if the dividend is
// multiplied by it, as an integer. Zero, if there is none.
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

// The mark of an estimate that is not refined: each result is the dividend times a short number.
bool have_short_reciprocals(const ElementType& type, const SmallErrors& errors) {
  double bits = 0;
  for (const SmallError& error : errors) {
    const Bits reciprocal = reciprocal_behind(error, widest_estimate_digits);
    if (reciprocal == 0) return false;
    // A result beside a short number may have been rounded to it.
    if (is_rounding_error(type, {.ulps = magnitude(error.ulps)})) continue;
    bits += float32_digits - widest_estimate_digits + std::countr_zero(reciprocal);
  }
  return is_significant(bits, marks);
}

// A small error before the last rounding mostly changes the results that were about to round the
// other way. An error after it has no such preference.
bool lean_toward_ties(const SmallErrors& errors) {
  const auto is_other_neighbour = [](const SmallError& error) {
    return magnitude(error.ulps) == 1 && error.lean() >= 0;
  };
  // Another rounding mode picks the other neighbour too, wherever the quotient lies between them.
  const double lowest = std::ranges::all_of(errors, is_other_neighbour) ? 0 : -0.5;
  double excess = 0;
  for (const SmallError& error : errors) excess += (error.lean() - lowest) / (0.5 - lowest) - 0.5;
  // By chance each term is uniform, with a variance of 1/12, and their sum is normal.
  const double variance = static_cast<double>(errors.size()) / 12;
  return excess > 0 &&
         is_significant(excess * excess / (2 * variance) * std::numbers::log2e, marks);
}

// Whether the wrong results show a mask, or a forced last bit.
bool are_masked(const SmallErrors& errors) {
  const auto is_constant = [&](auto property) {
    return std::ranges::all_of(
        errors, [&](const SmallError& error) { return property(error) == property(errors[0]); });
  };
  return is_constant([](const SmallError& each) { return each.actual_bits % 2; }) ||
         is_constant([](const SmallError& each) { return each.changed_bits; });
}

// An estimate is nearly right for some operands, and a wrong constant factor for none.
bool vary_widely(const SmallErrors& errors) {
  const auto [least, most] = std::ranges::minmax(errors, {}, &SmallError::relative);
  return magnitude(most.ulps) > significant_count && 4 * least.relative() < most.relative();
}

// The mark of a refined estimate: the errors depend on the operands' significands alone.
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
  if (std::ssize(distinct) < significant_count || are_masked(distinct)) return false;
  // An error in the steps that make the divisor would scatter alike. But its results would not all
  // be multiples of the dividend, which only a float32 result can show.
  const bool blames_the_divide = std::ranges::all_of(distinct, [&](const SmallError& error) {
    return error.division.is_reciprocal ||
           (is_float32 && reciprocal_behind(error, float32_digits) != 0);
  });
  const bool repeat_at_other_exponents =
      equal_repeats >= significant_count && is_nearly_all(equal_repeats, repeats);
  return blames_the_divide &&
         (lean_toward_ties(distinct) || (repeat_at_other_exponents && vary_widely(distinct)));
}

// The mark of a refining step: NaNs, for just those operands on which such a step breaks.
bool break_as_refinement_does(const WrongOutput& output, const std::vector<Division>& broken,
                              bool has_small_errors) {
  if (broken.empty() || has_small_errors) return !broken.empty();
  // Narrowing can hide the small errors. Then both ends of the divisor's range must be broken.
  const auto has_infinite_divisor = [](const Division& each) { return std::isinf(each.divisor); };
  const bool lacks_tiny_divisors = std::ranges::none_of(output.background, [&](const Sample& each) {
    return output.comparison.faults->division(each)->has_tiny_divisor();
  });
  return std::ranges::any_of(broken, has_infinite_divisor) &&
         (std::ranges::any_of(broken, &Division::has_tiny_divisor) ||
          (lacks_tiny_divisors && std::ssize(broken) >= significant_count));
}

bool follow_from_exact_causes(const FaultModel& model, const std::vector<Sample>& samples) {
  Faults faults;
  for (const Cause& cause : all_causes()) {
    if (cause.kind == Cause::Kind::arithmetic) faults |= all_faults({&cause});
  }
  faults -= Faults(Fault::approximate_divide);
  Faults hint;
  return std::ranges::all_of(
      samples, [&](const Sample& sample) { return model.can_give(sample, faults, false, hint); });
}

std::string describe(const SmallErrors& errors, const std::vector<Division>& broken) {
  std::string text;
  if (!errors.empty()) {
    const SmallError worst = std::ranges::max(errors, {}, &SmallError::relative);
    text = fmt::format(
        "In a sample of the normal results, its largest error is {} ULP, or {:.2g} of the result. ",
        magnitude(worst.ulps), worst.relative());
  }
  std::set<std::string_view> operands;
  for (const Division& division : broken) {
    operands.insert(division.divisor == 0          ? "a divisor of zero"
                    : division.has_tiny_divisor()  ? "a subnormal divisor"
                    : std::isinf(division.divisor) ? "an infinite divisor"
                                                   : "an infinite dividend");
  }
  if (!operands.empty()) {
    text += fmt::format("It gives NaN for {}. ",
                        listed(std::vector(operands.begin(), operands.end()), "and"));
  }
  return text + fmt::format("Allowing it passes any quotient within 2^{} of the exact one.",
                            std::ilogb(approximate_divide_bound));
}

}  // namespace

std::optional<Prediction> predict_approximate_divide(const Cause& cause, const WrongOutput& output,
                                                     const Unexplained& unexplained) {
  const Comparison& comparison = output.comparison;
  const ElementType& type = comparison.type;
  if (!comparison.faults || !comparison.faults->division(unexplained.sample[0]))
    return std::nullopt;
  std::vector<Sample> explained;
  SmallErrors errors;
  std::vector<Division> broken;
  for (const Sample& sample : unexplained.sample) {
    const Division division = comparison.faults->division(sample).value();
    const std::optional<SmallError> error = small_error_of(type, sample, division);
    const bool is_nan =
        type.format.is_nan(sample.actual) && sample.actual != unwritten_marker(type);
    if (!output.gives(sample, Faults(Fault::approximate_divide))) {
      // Another cause may explain a gross error, but these would be the same fault's.
      if (error || is_nan) return std::nullopt;
      continue;
    }
    explained.push_back(sample);
    if (error) errors.push_back(*error);
    if (is_nan) broken.push_back(division);
  }
  const bool is_float32 = type.dtype == DType::float32;
  // A cast that breaks ties wrongly also changes results near a tie. It changes far fewer of them
  // than an estimate does, so a 16-bit output must have at least one error in 128.
  const bool is_common = is_float32 || 128 * unexplained.elements.count() >= comparison.elements;
  const bool has_mark = break_as_refinement_does(output, broken, !errors.empty()) ||
                        (is_float32 && have_short_reciprocals(type, errors)) ||
                        (is_common && scatter_as_an_estimates(errors, is_float32));
  const bool is_suspected = has_mark && !follow_from_exact_causes(*comparison.faults, explained);
  if (!is_suspected && !unexplained.is_cause_known) return std::nullopt;
  std::optional<Prediction> prediction = predict_by_fault_model(cause, output, unexplained);
  if (!prediction) return prediction;
  Evidence& evidence = prediction->evidence;
  // Each mark has passed the test of significance by itself.
  const bool is_shown = is_suspected && (evidence.is_shown() || evidence.detail.empty());
  evidence.answer = is_shown ? Evidence::Answer::shown : Evidence::Answer::unknown;
  evidence.detail = describe(errors, broken);
  return prediction;
}

}  // namespace exactops::verify

#include "verify/compare/comparator.hpp"

#include <cmath>
#include <utility>

#include "core/text.hpp"

namespace exactops::verify {
namespace {

using Kind = Tolerance::Kind;

bool is_operator(const Comparison& comparison, Operator op) {
  return comparison.model && comparison.model->operation.op == op;
}

double ulp_of(const ElementType& type, Bits value) {
  const FloatFormat& format = type.format;
  const auto field = static_cast<int>(format.magnitude(value) >> format.fraction_bits);
  return std::bit_cast<double>(
      static_cast<Bits>(std::max(field, 1) - format.bias - format.fraction_bits + 1023) << 52);
}

}  // namespace

void Score::note_error(double error, double limit) {
  // Among equal errors, the one with the tightest limit decides.
  if (error > largest_error || (error == largest_error && error > 0 && limit < limit_at_largest)) {
    largest_error = error;
    limit_at_largest = limit;
  }
}

void Score::merge(const Score& later) {
  rejected += later.rejected;
  not_close += later.not_close;
  error_sum += later.error_sum;
  note_error(later.largest_error, later.limit_at_largest);
}

Comparator::Comparator(const Comparison& comparison, Tolerance rule, const CauseSet& allowed)
    : comparison_(comparison),
      type_(comparison.type),
      rule_(std::move(rule)),
      keeps_nan_bits_(rule_.kind == Kind::bits ||
                      is_operator(comparison, Operator::interleaved_mrope)) {
  const bool divides =
      is_operator(comparison, Operator::inv) || is_operator(comparison, Operator::atan_grad);
  const bool needs_divide = rule_.kind == Kind::divide_ulp || rule_.kind == Kind::ascend950;
  if (!type_.is_float() || (needs_divide && !divides)) rule_.kind = Kind::exact;

  // Any of the allowed causes may act together.
  std::vector<CauseSet> sets{{}};
  for (const Cause& cause : all_causes()) {
    if (std::count(allowed.begin(), allowed.end(), &cause) == 0) continue;
    if (!comparison.model || !cause.applies(*comparison.model)) continue;
    for (std::size_t i = 0, known = sets.size(); i < known; ++i) {
      sets.push_back(sets[i]);
      sets.back().push_back(&cause);
      const std::vector<Faults> variants = combine_variants(sets.back());
      allowed_.insert(allowed_.end(), variants.begin(), variants.end());
    }
  }
}

// As NumPy's isclose, which measures a complex number by its modulus.
bool Comparator::is_close(const Sample& item) const {
  std::array<double, 2> error{};
  std::array<double, 2> expected{};
  for (int i = 0; i < type_.parts; ++i) {
    if (!type_.format.is_finite(type_.part(item.expected, i))) continue;
    const auto at = static_cast<std::size_t>(i);
    expected[at] = type_.to_double(type_.part(item.expected, i));
    error[at] = type_.to_double(type_.part(item.actual, i)) - expected[at];
  }
  // A part is at most a float32, so its square is safe in a double.
  const auto modulus = [&](const std::array<double, 2>& z) {
    return type_.parts == 1 ? std::abs(z[0]) : std::sqrt(z[0] * z[0] + z[1] * z[1]);
  };
  return modulus(error) <= rule_.absolute + rule_.relative * modulus(expected);
}

bool Comparator::is_allowed(const Sample& item) const {
  return std::any_of(allowed_.begin(), allowed_.end(), [&](const Faults& faults) {
    return matches((*comparison_.model)(item, faults), item.actual);
  });
}

void Comparator::add_cann_error(const Sample& item, Score& score) const {
  if (!type_.format.is_finite(item.expected)) return;
  const double expected = type_.to_double(item.expected);
  const double error = std::abs(type_.to_double(item.actual) - expected);
  if (rule_.kind == Kind::cann_relative) {
    const double relative = error / (std::abs(expected) + 1e-7);
    score.error_sum += relative;
    score.note_error(relative, 10 * rule_.relative);
  } else {
    if (error > rule_.absolute + rule_.relative * std::abs(expected)) ++score.not_close;
    const double floor = type_.part_bits == 16 ? 0.1 : 0.01;
    score.note_error(error, std::max(floor, 32 * ulp_of(type_, item.expected)));
  }
}

void Comparator::add(const Sample& item, const Distance& apart, Score& score) const {
  bool passes = false;
  switch (rule_.kind) {
    case Kind::exact:
    case Kind::bits: break;
    case Kind::ulp: passes = !apart.non_finite && apart.ulps <= rule_.ulps; break;
    case Kind::close: passes = !apart.non_finite && is_close(item); break;
    case Kind::divide_ulp:
    case Kind::ascend950:
      passes = follows_from_inexact_divide(*comparison_.model, item, rule_.ulps,
                                           rule_.kind == Kind::ascend950);
      break;
    case Kind::cann_relative:
    case Kind::cann_mixed:
      if (apart.non_finite) break;
      if (!is_allowed(item)) add_cann_error(item, score);
      return;
  }
  if (!passes && !is_allowed(item)) ++score.rejected;
}

bool Comparator::is_lost(const Score& score) const {
  const bool too_large =
      rule_.kind == Kind::cann_relative && score.largest_error >= 10 * rule_.relative;
  return score.rejected > 0 || too_large || score.not_close > comparison_.elements / 100;
}

bool Comparator::passes(const Score& score) const {
  if (is_lost(score)) return false;
  if (rule_.kind == Kind::cann_relative && comparison_.elements > 0) {
    return score.error_sum / static_cast<double>(comparison_.elements) < rule_.relative;
  }
  return score.largest_error <= score.limit_at_largest;
}

std::string Comparator::explain(const Score& score) const {
  const double count = std::max(static_cast<double>(comparison_.elements), 1.0);
  const std::string unmatched =
      score.rejected == 0 ? ""
                          : fmt::format("; {} NaNs or infinities are unmatched", score.rejected);
  if (rule_.kind == Kind::cann_relative) {
    return fmt::format(
        "relative error: mean {:.3g} (limit {:.3g}), largest {:.3g} (limit {:.3g}){}",
        score.error_sum / count, rule_.relative, score.largest_error, 10 * rule_.relative,
        unmatched);
  }
  if (rule_.kind == Kind::cann_mixed) {
    return fmt::format(
        "{} are not close (limit {}); largest error {:.3g}{}{}", score.not_close,
        comparison_.elements / 100, score.largest_error,
        score.largest_error == 0 ? "" : fmt::format(" (limit {:.3g})", score.limit_at_largest),
        unmatched);
  }
  if (rule_.kind == Kind::exact && allowed_.empty()) return "";
  return fmt::format("the rule rejects {}",
                     score.rejected == 0 ? "none" : std::to_string(score.rejected));
}

}  // namespace exactops::verify

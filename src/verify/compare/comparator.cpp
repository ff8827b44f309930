#include "verify/compare/comparator.hpp"

#include <cmath>
#include <utility>

#include "core/text.hpp"
#include "verify/compare/accept_option.hpp"
#include "verify/generate/prefill.hpp"

namespace exactops::verify {
namespace {

using Kind = Tolerance::Kind;

double mean_error(const Score& score) {
  return score.error_sum / static_cast<double>(std::max<std::int64_t>(score.finite, 1));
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
  finite += later.finite;
  not_close += later.not_close;
  beyond_own_limit += later.beyond_own_limit;
  error_sum += later.error_sum;
  note_error(later.largest_error, later.limit_at_largest);
  bound.merge(later.bound);
}

Comparator::Comparator(const Comparison& comparison, Tolerance tolerance, const CauseSet& allowed)
    : comparison_(comparison),
      type_(comparison.type),
      tolerance_(std::move(tolerance)),
      keeps_nan_bits_(tolerance_.kind == Kind::bits || comparison.signature->copies_bits),
      allowed_(comparison.faults ? all_faults(allowed) : Faults()) {
  const bool needs_divide =
      tolerance_.kind == Kind::divide_ulp || tolerance_.kind == Kind::ascend950;
  if (tolerance_.kind == Kind::rounding && OutputBound::applies_to(comparison)) {
    bound_.emplace(comparison, tolerance_.steps);
  } else if (tolerance_.kind == Kind::rounding || !type_.is_float() ||
             (needs_divide && !comparison.signature->divides)) {
    is_ignored_ = tolerance_.kind > Kind::bits;
    tolerance_.kind = Kind::exact;
  }
}

Comparator comparator_for(const Comparison& comparison, const CheckOptions& options) {
  return {comparison, tolerance_for(options.accept, comparison), parse_allowed(options.allow)};
}

bool Comparator::is_allowed(const Sample& sample, Score& score) const {
  // An allowed cause may give a NaN, but never the one that marks an element as unwritten.
  const bool by_bits = keeps_nan_bits_ || sample.actual == unwritten_marker(type_);
  if (allowed_.empty() ||
      !comparison_.faults->can_give(sample, allowed_, by_bits, score.recent_faults)) {
    return false;
  }
  // A fault that leaves an element alone excuses only the value that was there, if that is known.
  return !score.recent_faults.intersects(faults_that_skip_elements) || !comparison_.prefill ||
         sample.actual == comparison_.prefill_at(sample.index);
}

bool Comparator::add_cann_error(const Sample& sample, Score& score) const {
  if (!type_.format.is_finite(sample.expected)) return true;
  const double expected = type_.to_double(sample.expected);
  const double error = std::abs(type_.to_double(sample.actual) - expected);
  if (tolerance_.kind == Kind::cann_relative) {
    const double relative = error / (std::abs(expected) + 1e-7);
    score.error_sum += relative;
    score.note_error(relative, 10 * tolerance_.relative);
    return relative < tolerance_.relative;
  }
  const bool close = error <= tolerance_.absolute + tolerance_.relative * std::abs(expected);
  const double floor = type_.part_bits == 16 ? 0.1 : 0.01;
  const double limit = std::max(floor, 32 * ulp_at(type_, sample.expected));
  score.not_close += close ? 0 : 1;
  score.beyond_own_limit += error > limit ? 1 : 0;
  score.note_error(error, limit);
  return close && error <= limit;
}

Score Comparator::start_chunk(const ChunkReader& reader) const {
  Score score;
  if (tolerance_.kind != Kind::cann_relative) return score;
  with_constant_type(type_, [&](const ElementType& type) {
    for (std::int64_t i = 0; i < reader.size(); ++i) {
      score.finite += type.is_finite(type.load(reader.expected(), i)) ? 1 : 0;
    }
  });
  return score;
}

bool Comparator::add(const Sample& sample, const Distance& apart, Score& score) const {
  bool passes = false;
  switch (tolerance_.kind) {
    case Kind::exact:
    case Kind::bits: break;
    case Kind::ulp:
    case Kind::close: passes = accepts_at_once(type_, sample.expected, sample.actual, apart); break;
    case Kind::rounding: {
      const double share = bound_->share(sample);
      passes = share <= 1;
      // What an allowed cause explains is no error of rounding.
      if (!passes && is_allowed(sample, score)) return true;
      score.bound.add_error(share);
      if (!passes) ++score.rejected;
      return passes;
    }
    case Kind::divide_ulp:
    case Kind::ascend950:
      passes = comparison_.faults->follows_from_inexact_divide(sample, tolerance_.ulps,
                                                               tolerance_.kind == Kind::ascend950);
      break;
    case Kind::cann_relative:
    case Kind::cann_mixed:
      if (apart.non_finite) break;
      return is_allowed(sample, score) || add_cann_error(sample, score);
  }
  passes = passes || is_allowed(sample, score);
  if (!passes) ++score.rejected;
  return passes;
}

bool Comparator::accepts(const Sample& sample) const {
  if (matches(sample.expected, sample.actual)) return true;
  Score unused;
  return !rejects_every_mismatch() &&
         add(sample, distance(type_, sample.expected, sample.actual), unused);
}

bool Comparator::is_lost(const Score& score) const {
  const bool too_large =
      tolerance_.kind == Kind::cann_relative && score.largest_error >= 10 * tolerance_.relative;
  return score.rejected > 0 || too_large || score.not_close > comparison_.elements / 100;
}

bool Comparator::passes(const Score& score) const {
  if (is_lost(score)) return false;
  if (tolerance_.kind == Kind::cann_relative) return mean_error(score) < tolerance_.relative;
  return score.largest_error <= score.limit_at_largest;
}

std::string Comparator::explain(const Score& score) const {
  const std::string unmatched =
      score.rejected == 0 ? ""
                          : fmt::format("; {} NaNs or infinities are unmatched", score.rejected);
  if (tolerance_.kind == Kind::cann_relative) {
    return fmt::format(
        "relative error: mean {:.3g} (limit {:.3g}), largest {:.3g} (limit {:.3g}){}",
        mean_error(score), tolerance_.relative, score.largest_error, 10 * tolerance_.relative,
        unmatched);
  }
  if (tolerance_.kind == Kind::cann_mixed) {
    return fmt::format(
        "{} are not close (limit {}); largest error {:.3g}{}{}", score.not_close,
        comparison_.elements / 100, score.largest_error,
        score.largest_error == 0 ? "" : fmt::format(" (limit {:.3g})", score.limit_at_largest),
        unmatched);
  }
  if (tolerance_.kind == Kind::exact && allowed_.empty()) return "";
  return fmt::format("the tolerance rejects {}",
                     score.rejected == 0 ? "none" : std::to_string(score.rejected));
}

}  // namespace exactops::verify

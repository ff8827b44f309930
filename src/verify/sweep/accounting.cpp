#include "verify/sweep/accounting.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <deque>

#include "verify/compare/comparator.hpp"

namespace exactops::verify {
namespace {

ValueRange range_of(const Comparison& comparison, const Sample& sample) {
  const auto is_finite = [](const ElementType& type, Bits value) {
    return !type.is_float() || !type.any_part(value, [&](Bits part) {
      return !type.format.is_finite(part) || type.format.is_subnormal(part);
    });
  };
  // Ordinary floats have magnitudes from 1/8 to 4.
  const auto is_ordinary = [](const ElementType& type, Bits value) {
    return !type.is_float() || !type.any_part(value, [&](Bits part) {
      const Bits size = type.format.magnitude(part);
      return size < type.format.power_of_two(-3) || size >= type.format.power_of_two(2);
    });
  };
  bool all_finite = is_finite(comparison.type, sample.expected);
  bool all_ordinary = true;
  for (std::size_t k = 0; k < comparison.operands.size(); ++k) {
    all_finite &= is_finite(comparison.operand_types[k], sample.inputs[k]);
    all_ordinary &= is_ordinary(comparison.operand_types[k], sample.inputs[k]);
  }
  return all_ordinary ? ValueRange::ordinary : all_finite ? ValueRange::finite : ValueRange::hard;
}

// Whether the rule would accept a wrong element, if some more causes were allowed.
class Allowance {
 public:
  Allowance(const Comparison& comparison, const Tolerance& tolerance, CauseSet allowed,
            const CauseSet& more)
      : comparator_(comparison, tolerance, joined(std::move(allowed), more)) {}

  bool accepts(const Sample& sample, const Distance& apart) {
    return comparator_.add(sample, apart, score_);
  }

 private:
  static CauseSet joined(CauseSet first, const CauseSet& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
  }

  Comparator comparator_;
  // It remembers the faults that gave the last element, which makes the next one quick.
  Score score_;
};

// Whether some variant of the cause is right and wrong on just those samples on which the kernel
// is.
bool agrees_with(const Comparison& comparison, const Comparator& rule,
                 const std::vector<Sample>& samples, const Cause& cause) {
  return std::any_of(cause.variants.begin(), cause.variants.end(), [&](Faults variant) {
    return std::all_of(samples.begin(), samples.end(), [&](const Sample& sample) {
      Sample predicted = sample;
      predicted.actual = comparison.faults.value()(sample, variant);
      return rule.accepts(predicted) == rule.accepts(sample);
    });
  });
}

// Finds the causes without which some wrong element would be unexplained.
class NumericShares {
 public:
  NumericShares(const Comparison& comparison, const Tolerance& tolerance, const CauseSet& allowed,
                const CauseSet& causes)
      : causes_(causes), together_(comparison, tolerance, allowed, causes) {
    for (const Cause* cause : causes) {
      CauseSet others = causes;
      std::erase(others, cause);
      alone_.emplace_back(comparison, tolerance, allowed, CauseSet{cause});
      without_.emplace_back(comparison, tolerance, allowed, others);
    }
    suffices_.assign(causes.size(), true);
    is_needed_.assign(causes.size(), false);
  }

  bool add(const Sample& sample, const Distance& apart) {
    if (causes_.empty() || !together_.accepts(sample, apart)) return false;
    for (std::size_t i = 0; causes_.size() > 1 && i < causes_.size(); ++i) {
      if (suffices_[i]) suffices_[i] = alone_[i].accepts(sample, apart);
      if (!is_needed_[i]) is_needed_[i] = !without_[i].accepts(sample, apart);
    }
    return true;
  }

  [[nodiscard]] CauseSet fewest(const Comparison& comparison, const Comparator& rule) const {
    CauseSet sufficient;
    CauseSet needed;
    for (std::size_t i = 0; i < causes_.size(); ++i) {
      if (suffices_[i]) sufficient.push_back(causes_[i]);
      if (is_needed_[i]) needed.push_back(causes_[i]);
    }
    if (sufficient.size() > 1) {
      // A truncating cast gives all that a saturating one does, but it changes much else too.
      const std::vector<Sample> background = comparison.background();
      std::erase_if(sufficient, [&](const Cause* cause) {
        return !agrees_with(comparison, rule, background, *cause);
      });
      return sufficient.size() == 1 ? sufficient : CauseSet();
    }
    return sufficient.empty() ? needed : sufficient;
  }

 private:
  const CauseSet& causes_;
  Allowance together_;
  std::deque<Allowance> alone_;
  std::deque<Allowance> without_;
  std::vector<bool> suffices_;
  std::vector<bool> is_needed_;
};

}  // namespace

void ErrorBounds::add(const ElementType& type, const Sample& sample, const Distance& apart) {
  if (!worst || apart.exceeds(worst_distance)) {
    worst = sample;
    worst_distance = apart;
  }
  const Bits expected = type.format.magnitude(type.part(sample.expected, 0));
  const Bits actual = type.format.magnitude(type.part(sample.actual, 0));
  toward_zero += actual < expected ? 1 : 0;
  away_from_zero += actual > expected ? 1 : 0;
}

Account account_for(const Comparison& comparison, const CheckOptions& options,
                    const CauseSet& numeric) {
  const ElementType& type = comparison.type;
  const Tolerance tolerance = parse_tolerance(options.accept, type.dtype, true);
  const CauseSet allowed = parse_allowed(options.allow);
  const Comparator rule(comparison, tolerance, allowed);
  NumericShares shares(comparison, tolerance, allowed, numeric);
  Account account;
  ChunkReader reader(comparison);
  for (std::int64_t chunk = 0; chunk < comparison.chunks.count(); ++chunk) {
    reader.move_to(chunk);
    const Places places = reader.places_unlike_expected(reader.actual());
    const std::byte* const prefill =
        comparison.prefill && !places.empty() ? reader.fetch_prefill() : nullptr;
    for (const std::int32_t i : places) {
      const Sample sample = reader.sample(i);
      if (rule.accepts(sample)) continue;
      const Distance apart = distance(type, sample.expected, sample.actual);
      if (account.unexplained == 0 && shares.add(sample, apart)) {
        ++account.given_by_numeric;
      } else if (prefill != nullptr && sample.actual == type.load(prefill, i)) {
        ++account.unwritten;
      } else {
        ++account.unexplained;
      }
      const auto narrowest = static_cast<std::size_t>(range_of(comparison, sample));
      for (std::size_t range = 0; range <= narrowest; ++range) {
        account.errors[range].add(type, sample, apart);
      }
    }
  }
  if (account.unexplained == 0 && account.given_by_numeric != 0)
    account.numeric = shares.fewest(comparison, rule);
  return account;
}

}  // namespace exactops::verify

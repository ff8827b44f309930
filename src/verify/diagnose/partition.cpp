#include "verify/diagnose/partition.hpp"

#include <algorithm>

#include "verify/diagnose/misplaced.hpp"
#include "verify/diagnose/thresholds.hpp"
#include "verify/diagnose/unwritten.hpp"
#include "verify/diagnose/wrong_plane.hpp"

namespace exactops::verify {
namespace {

class Partition {
 public:
  Partition(const Evidence& evidence, const Suspects& suspects)
      : evidence_(evidence),
        comparison_(evidence.comparison),
        suspects_(suspects),
        faults_(suspects.numeric != nullptr ? suspects.numeric->faults : Faults()),
        planes_(evidence) {
    if (suspects.unwritten) unwritten_.emplace(evidence, faults_);
  }

  std::optional<Diagnosis> run() {
    if (!is_plausible() || (suspects_.misplaced && evidence_.copies_an_input()))
      return std::nullopt;
    if (suspects_.misplaced) misplaced_.emplace(evidence_, faults_);
    ChunkReader reader(comparison_);
    for (std::int64_t chunk = 0; chunk < comparison_.chunks.count(); ++chunk) {
      reader.move_to(chunk);
      if (misplaced_ && misplaced_->has_many_runs()) {
        // The other suspects need every element, so only this one can go by a sample.
        if (unwritten_ || !faults_.empty() || !misplaced_->fit_sample_from(reader.first())) {
          return std::nullopt;
        }
        break;
      }
      if (!share_out(reader)) return std::nullopt;
      evidence_.workers.report("finding the cause", chunk + 1, comparison_.chunks.count());
    }
    Diagnosis diagnosis;
    const auto add = [&](const std::optional<Finding>& finding) {
      if (finding) diagnosis.findings.push_back(*finding);
      return finding.has_value();
    };
    const bool is_confirmed = (faults_.empty() || add_numeric(diagnosis)) &&
                              (!unwritten_ || add(unwritten_->finish())) &&
                              (!misplaced_ || add(misplaced_->finish())) &&
                              (!suspects_.wrong_plane || add(planes_.finish()));
    return is_confirmed ? std::optional(diagnosis) : std::nullopt;
  }

 private:
  // Whether the sampled wrong elements fit. That rules out most suspects without a pass over the
  // output.
  [[nodiscard]] bool is_plausible() const {
    bool shows_unwritten = false;
    for (const Sample& sample : evidence_.wrong_samples) {
      const bool is_left = unwritten_ && unwritten_->fits(sample);
      shows_unwritten |= is_left;
      if (suspects_.misplaced || is_left ||
          (!faults_.empty() && evidence_.gives(sample, faults_))) {
        continue;
      }
      if (!suspects_.wrong_plane || !WrongPlanes::fits(sample)) return false;
    }
    return !unwritten_ || shows_unwritten;
  }

  // Gives each wrong element of the chunk to a suspect. False if one fits none of them.
  bool share_out(ChunkReader& reader) {
    const std::byte* const prefill =
        unwritten_ && comparison_.prefill ? reader.fetch_prefill() : nullptr;
    const Bits fill = unwritten_ ? unwritten_->guessed_fill() : 0;
    const bool is_plain = faults_.empty() && !evidence_.tolerates();
    const bool keeps_nan_bits = evidence_.comparator.keeps_nan_bits();
    bool is_explained = true;
    with_constant_type(comparison_.type, [&](const ElementType& type) {
      for (std::int64_t i = 0; i < reader.size() && is_explained; ++i) {
        const std::int64_t position = reader.first() + i;
        const Bits expected = type.load(reader.expected(), i);
        const Bits actual = type.load(reader.actual(), i);
        const bool is_left =
            unwritten_ && actual == (prefill != nullptr ? type.load(prefill, i) : fill);
        // The common elements are settled here, without their inputs.
        if (misplaced_ && misplaced_->covers(position)) {
          const bool differs =
              keeps_nan_bits ? actual != expected : !type.same_value(actual, expected);
          if (differs && (!evidence_.tolerates() || is_wrong(reader, i))) {
            misplaced_->add(position);
          }
          if (unwritten_ && !is_left) unwritten_->region.miss(position);
        } else if (is_plain && actual == expected) {
          if (unwritten_ && !is_left) unwritten_->region.miss(position);
        } else if (is_left && unwritten_->region.is_open() && !evidence_.tolerates()) {
          if (!type.same_value(actual, expected)) unwritten_->hit(type, position, expected, actual);
        } else {
          is_explained = share_out(reader, i, is_left);
        }
      }
    });
    return is_explained;
  }

  [[gnu::noinline]] [[nodiscard]] bool is_wrong(const ChunkReader& reader, std::int64_t i) const {
    return evidence_.is_wrong(reader.sample(i));
  }

  [[gnu::noinline]] bool share_out(const ChunkReader& reader, std::int64_t i, bool is_left) {
    const Sample sample = reader.sample(i);
    const std::int64_t position = sample.index;
    Sample predicted = sample;
    predicted.actual = !faults_.empty() ? (*comparison_.faults)(sample, faults_) : sample.expected;
    if (unwritten_ && !is_left) unwritten_->region.miss(position);
    if (!evidence_.is_wrong(sample)) {
      if (!is_left && evidence_.is_wrong(predicted)) numeric_.miss(position);
      return true;
    }
    const bool is_predicted = evidence_.is_result(predicted.actual, sample.actual);
    if (is_left && (!is_predicted || unwritten_->region.is_open())) {
      unwritten_->hit(comparison_.type, position, sample.expected, sample.actual);
    } else if (is_predicted) {
      numeric_.hit(position, !is_left);
      const Distance apart = distance(comparison_.type, sample.expected, sample.actual);
      if (apart.exceeds(numeric_worst_)) numeric_worst_ = apart;
    } else if (suspects_.wrong_plane && WrongPlanes::fits(sample)) {
      planes_.add(sample);
    } else if (misplaced_ && misplaced_->start_run(position)) {
      misplaced_->add(position);
    } else {
      return false;
    }
    return true;
  }

  bool add_numeric(Diagnosis& diagnosis) {
    numeric_.finish(comparison_.elements);
    const CauseSet& causes = suspects_.numeric->causes;
    const bool is_everywhere = numeric_.misses() == 0;
    const bool has_evidence =
        is_everywhere
            ? numeric_.telling_hits() > 0 || numeric_.hits() >= threshold::enough_large_errors
            : causes.size() == 1 && numeric_.telling_hits() >= threshold::enough_hits_for_a_part &&
                  numeric_.bits() >= threshold::enough_bits_for_several_tests;
    const bool is_doubtful =
        causes[0]->id != "zero-shortcut" && only_loses_nans(evidence_, evidence_.wrong);
    if (!has_evidence || is_doubtful) return false;
    const std::string detail =
        is_everywhere ? "" : fmt::format("It shows only in {}.", numeric_.describe(comparison_));
    for (const Cause* cause : causes) {
      diagnosis.findings.push_back(
          {cause, numeric_.hits(), detail, is_thin(numeric_.hits(), numeric_worst_)});
    }
    return true;
  }

  const Evidence& evidence_;
  const Comparison& comparison_;
  Suspects suspects_;
  Faults faults_;
  Region numeric_;
  Distance numeric_worst_;
  std::optional<UnwrittenElements> unwritten_;
  std::optional<MisplacedRuns> misplaced_;
  WrongPlanes planes_;
};

}  // namespace

std::optional<Diagnosis> partition(const Evidence& evidence, const Suspects& suspects) {
  return Partition(evidence, suspects).run();
}

}  // namespace exactops::verify

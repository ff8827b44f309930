#include "verify/diagnose/misplaced.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "verify/base/wording.hpp"
#include "verify/diagnose/thresholds.hpp"

namespace exactops::verify {
namespace {

using Outcome = Replay::Outcome;

constexpr double convincing = threshold::enough_bits_for_misplaced;

}  // namespace

MisplacedRuns::MisplacedRuns(const Evidence& evidence, Faults faults)
    : evidence_(evidence),
      comparison_(evidence.comparison),
      replay_(evidence, faults),
      tries_left_(
          std::min(threshold::tries_per_element * comparison_.elements + threshold::base_tries,
                   threshold::most_tries) +
          comparison_.elements / threshold::elements_per_extra_try) {
  for (std::size_t k = 0; !comparison_.golden && k < replay_.inputs.size(); ++k) {
    sources_.push_back(k);
  }
  sources_.push_back(Shift::results);
  // The first run may come from before the tensor's start, where nothing can be compared. So the
  // search starts with the distance of a wrong element three quarters of the way along.
  const Sample& later = evidence.wrong.sample[evidence.wrong.sample.size() * 3 / 4];
  if (const Fit fit = search(later.index); fit.margin >= convincing) remember(fit.shift);
}

void MisplacedRuns::remember(const Shift& shift) {
  std::erase(recent_, shift);
  recent_.insert(recent_.begin(), shift);
  if (recent_.size() > threshold::recent_distances) recent_.pop_back();
}

void MisplacedRuns::consider(std::int64_t position, const Shift& shift, double cost, Fit& best,
                             bool may_start_unknown) {
  --tries_left_;
  if (shift.distance == 0 || best.margin >= convincing) return;
  const std::int64_t start = position;
  if (may_start_unknown) {
    while (position < comparison_.elements && replay_.at(position, shift) == Outcome::unknown) {
      ++position;
    }
    tries_left_ -= (position - start) / threshold::elements_per_extra_try;
    // Data from outside the tensor would be wrong throughout.
    int wrong = 0;
    for (int i = 0; i < threshold::probes_outside; ++i) {
      const std::int64_t probe = start + (position - start) * i / threshold::probes_outside;
      wrong += evidence_.is_wrong(comparison_.sample_at(probe)) ? 1 : 0;
    }
    if (wrong < threshold::wrong_probes_outside) return;
  }
  double bits = 0;
  std::optional<Bits> previous;
  const std::int64_t end = std::min(position + threshold::longest_trial_run, comparison_.elements);
  for (; position < end && bits < cost + threshold::firm_factor * convincing;
       ++position, --tries_left_) {
    if (replay_.at(position, shift) != Outcome::agrees) break;
    const Sample sample = comparison_.sample_at(position);
    // A repeated value counts once, since it would fit wherever the data repeats.
    if (evidence_.is_wrong(sample) && sample.actual != previous) bits += evidence_.bits(sample);
    previous = sample.actual;
  }
  if (previous && bits - cost > best.margin) best = {shift, bits - cost};
}

MisplacedRuns::Fit MisplacedRuns::search(std::int64_t position) {
  const bool is_established = margin_ >= threshold::established_bits;
  Fit best{{}, is_established ? threshold::trusted_margin : 0};
  constexpr double reuse = threshold::bits_to_reuse_a_distance;
  for (const Shift& shift : recent_) consider(position, shift, reuse, best);
  if (!recent_.empty()) {
    // The distance may grow by the same step from run to run.
    const Shift& last = recent_[0];
    const std::int64_t step = last.distance - (recent_.size() > 1 ? recent_[1].distance : 0);
    consider(position, {last.source, last.distance + step}, reuse, best);
  }
  const auto try_distance = [&](std::int64_t distance, double cost) {
    for (const std::size_t source : sources_) consider(position, {source, distance}, cost, best);
  };
  const auto is_settled = [&](std::int64_t tried) {
    const bool is_found = best.shift.distance != 0;
    return best.margin >= convincing || tries_left_ <= 0 ||
           (is_established && is_found &&
            (best.margin >= threshold::good_margin_once_established ||
             tried > threshold::distances_once_established));
  };
  const std::int64_t reach = std::min(2 * comparison_.elements, threshold::farthest_distance);
  for (std::int64_t step = 1; step <= reach && !is_settled(step); ++step) {
    const double cost = static_cast<double>(std::bit_width(magnitude(step))) +
                        threshold::bits_to_choose_sign_and_source;
    try_distance(-step, cost);
    try_distance(step, cost);
    if (step <= threshold::near_the_start && step <= position) {
      try_distance(step - 1 - position, cost + threshold::bits_to_choose_sign_and_source);
    }
    // An index of `step` bits that wraps, or that loses its carry.
    if (step >= threshold::narrowest_index_bits && step <= threshold::widest_index_bits) {
      try_distance(-(position >> step << step), threshold::bits_to_choose_an_index);
      try_distance(-(std::int64_t{1} << step), threshold::bits_to_choose_an_index);
    }
    if (step > 6 && step < 48) try_distance(-(std::int64_t{1} << step), 32);
  }
  // Data from outside the tensor fits anything, so it is the last resort.
  if (best.margin < convincing) {
    for (const Shift& shift : recent_) consider(position, shift, reuse, best, true);
  }
  return best;
}

void MisplacedRuns::end_run() {
  if (runs_.count() == 0) return;
  reach_ = roundest(last_wrong_ + 1, std::min(reach_, last_wrong_ + 1 + threshold::most_edge_blur));
  runs_.extend(reach_);
}

bool MisplacedRuns::start_run(std::int64_t position) {
  const Fit fit = search(position);
  if (fit.shift.distance == 0) return false;
  end_run();
  std::int64_t earliest = position;
  while (earliest > std::max(reach_, position - threshold::most_edge_blur) &&
         replay_.at(earliest - 1, fit.shift) == Outcome::agrees) {
    --earliest;
  }
  runs_.add({roundest(earliest, position), position + 1});
  if (shifts_.size() < runs_.kept().size()) shifts_.push_back(fit.shift);
  remember(fit.shift);
  margin_ += fit.margin;
  reach_ = replay_.first_difference(position, fit.shift);
  tries_left_ += (reach_ - position) / threshold::run_elements_per_try;
  return true;
}

bool MisplacedRuns::fit_sample_from(std::int64_t position) {
  sampled_from_ = position;
  elements_ = evidence_.wrong.count;
  return std::ranges::all_of(evidence_.wrong_samples, [&](const Sample& sample) {
    return sample.index < position || search(sample.index).shift.distance != 0;
  });
}

std::string MisplacedRuns::describe_sources() const {
  std::vector<std::string> names;
  for (const std::size_t source : sources_) {
    const auto uses = std::count_if(shifts_.begin(), shifts_.end(),
                                    [&](const Shift& shift) { return shift.source == source; });
    if (uses == 0 || !threshold::runs_to_name_a_source.is_reached(uses, shifts_.size())) continue;
    names.emplace_back(source != Shift::results     ? comparison_.source_name(source)
                       : !names.empty()             ? "the results"
                       : replay_.inputs.size() == 2 ? "Both inputs, or the results,"
                                                    : "The results");
  }
  return join(names, std::identity(), " and ");
}

std::string MisplacedRuns::describe_distances() const {
  std::vector<std::int64_t> distances;
  std::set<std::int64_t> origins;
  for (std::size_t i = 0; i < shifts_.size(); ++i) {
    const std::int64_t distance = shifts_[i].distance;
    if (std::count(distances.begin(), distances.end(), distance) == 0)
      distances.push_back(distance);
    origins.insert(runs_.kept()[i].begin + distance);
  }
  const auto [low, high] = std::minmax_element(distances.begin(), distances.end());
  if (*low < 0 && *high > 0) return fmt::format("{} elements away", abridged(distances, grouped));
  const char* const side = *low < 0 ? "earlier" : "later";
  if (distances.size() == 1) {
    return fmt::format("{} {}", counted(std::abs(*low), "element"), side);
  }
  return fmt::format(
      "{} elements {}{}", abridged(distances, [](std::int64_t d) { return grouped(std::abs(d)); }),
      side,
      origins.size() == 1 ? fmt::format(", always from {} on", grouped(*origins.begin())) : "");
}

std::optional<Finding> MisplacedRuns::finish() {
  end_run();
  std::set<std::int64_t> distances;
  std::int64_t length = 0;
  for (std::size_t i = 0; i < shifts_.size(); ++i) {
    distances.insert(shifts_[i].distance);
    length += runs_.kept()[i].end - runs_.kept()[i].begin;
  }
  // Single elements, each from a distance of its own, are some other reordering.
  const bool is_shuffle = length < threshold::shortest_mean_run * std::ssize(shifts_) &&
                          distances.size() > threshold::distances_of_an_exchange;
  if (margin_ < convincing || is_shuffle) return std::nullopt;
  const std::string extent = sampled_from_ ? fmt::format(
                                                 " Those are the runs before element {}; of the "
                                                 "wrong elements after it, a sample was fitted.",
                                                 grouped(*sampled_from_))
                                           : "";
  return Finding{&find_cause("misplaced"), elements_,
                 fmt::format("{} came from {}, in {}.{}", describe_sources(), describe_distances(),
                             runs_.describe(comparison_), extent),
                 margin_ < threshold::firm_factor * convincing, sampled_from_.has_value()};
}

}  // namespace exactops::verify

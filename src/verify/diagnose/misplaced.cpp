#include "verify/diagnose/misplaced.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "verify/base/wording.hpp"

namespace exactops::verify {
namespace {

using Outcome = Replay::Outcome;

constexpr double convincing = 14;
// Every distance up to this is tried, and beyond it only the likely ones.
constexpr std::int64_t farthest = 1 << 17;
constexpr std::int64_t most_blur = 8;

}  // namespace

MisplacedRuns::MisplacedRuns(const Evidence& evidence, Faults faults)
    : evidence_(evidence),
      comparison_(evidence.comparison),
      replay_(evidence, faults),
      tries_left_(std::min<std::int64_t>(64 * comparison_.elements + 4096, 1 << 22) +
                  comparison_.elements / 8) {
  for (std::size_t k = 0; !comparison_.model->golden() && k < replay_.inputs.size(); ++k) {
    sources_.push_back(k);
  }
  sources_.push_back(Shift::results);
  // The first run may come from before the tensor's start, which a later element can tell.
  const Sample& later = evidence.wrong.sample[evidence.wrong.sample.size() * 3 / 4];
  if (const Fit fit = search(later.index); fit.margin >= convincing) remember(fit.shift);
}

void MisplacedRuns::remember(const Shift& shift) {
  std::erase(recent_, shift);
  recent_.insert(recent_.begin(), shift);
  if (recent_.size() > 8) recent_.pop_back();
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
    tries_left_ -= (position - start) / 8;
    // Data from outside the tensor would be wrong throughout.
    int wrong = 0;
    for (int i = 0; i < 8; ++i) {
      wrong +=
          evidence_.is_wrong(comparison_.sample_at(start + (position - start) * i / 8)) ? 1 : 0;
    }
    if (wrong < 3) return;
  }
  double bits = 0;
  std::optional<Bits> previous;
  const std::int64_t end = std::min(position + 512, comparison_.elements);
  for (; position < end && bits < cost + 2 * convincing; ++position, --tries_left_) {
    if (replay_.at(position, shift) != Outcome::agrees) break;
    const Sample sample = comparison_.sample_at(position);
    // A stretch of one value is found wherever the data repeats.
    if (evidence_.is_wrong(sample) && sample.actual != previous) bits += evidence_.bits(sample);
    previous = sample.actual;
  }
  if (previous && bits - cost > best.margin) best = {shift, bits - cost};
}

MisplacedRuns::Fit MisplacedRuns::search(std::int64_t position) {
  // Once the cause is beyond doubt, a run too short to speak for itself is taken on trust.
  const bool is_established = margin_ >= 3 * convincing;
  Fit best{{}, is_established ? -8.0 : 0.0};
  for (const Shift& shift : recent_) consider(position, shift, 1, best);
  if (!recent_.empty()) {
    const Shift& last = recent_[0];
    const std::int64_t step = last.distance - (recent_.size() > 1 ? recent_[1].distance : 0);
    consider(position, {last.source, last.distance + step}, 1, best);
  }
  const auto try_distance = [&](std::int64_t distance, std::int64_t rank) {
    const double cost = static_cast<double>(std::bit_width(magnitude(rank))) + 2;
    for (const std::size_t source : sources_) consider(position, {source, distance}, cost, best);
  };
  const auto is_settled = [&](std::int64_t tried) {
    const bool is_found = best.shift.distance != 0;
    return best.margin >= convincing || tries_left_ <= 0 ||
           (is_established && is_found && (best.margin >= 4 || tried > 64));
  };
  const std::int64_t reach = std::min(2 * comparison_.elements, farthest);
  for (std::int64_t step = 1; step <= reach && !is_settled(step); ++step) {
    try_distance(-step, step);
    try_distance(step, step);
    // From the tensor's start, and from where an index of so many bits wraps.
    if (step <= 64 && step <= position) try_distance(step - 1 - position, 4 * step);
    if (step > 6 && step < 48) try_distance(-(position >> step << step), 32);
    if (step > 6 && step < 48) try_distance(-(std::int64_t{1} << step), 32);
  }
  // Data from outside the tensor fits anything, so it is the last resort.
  if (best.margin < convincing) {
    for (const Shift& shift : recent_) consider(position, shift, 1, best, true);
  }
  return best;
}

void MisplacedRuns::end_run() {
  if (runs_.count() == 0) return;
  reach_ = roundest(last_wrong_ + 1, std::min(reach_, last_wrong_ + 1 + most_blur));
  runs_.extend(reach_);
}

bool MisplacedRuns::start_run(std::int64_t position) {
  const Fit fit = search(position);
  if (fit.shift.distance == 0) return false;
  end_run();
  std::int64_t earliest = position;
  while (earliest > std::max(reach_, position - most_blur) &&
         replay_.at(earliest - 1, fit.shift) == Outcome::agrees) {
    --earliest;
  }
  runs_.add({roundest(earliest, position), position + 1});
  if (shifts_.size() < runs_.kept().size()) shifts_.push_back(fit.shift);
  remember(fit.shift);
  margin_ += fit.margin;
  reach_ = replay_.first_difference(position, fit.shift);
  // A long run has paid for the search for the next.
  tries_left_ += (reach_ - position) / 2;
  return true;
}

std::string MisplacedRuns::describe_sources() const {
  std::vector<std::string> names;
  for (const std::size_t source : sources_) {
    const auto uses = std::count_if(shifts_.begin(), shifts_.end(),
                                    [&](const Shift& shift) { return shift.source == source; });
    // A short run can fit several sources.
    if (uses == 0 || 8 * uses < std::ssize(shifts_)) continue;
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
  const bool is_shuffle = length < 2 * std::ssize(shifts_) && distances.size() > 2;
  if (margin_ < convincing || is_shuffle) return std::nullopt;
  return Finding{&find_cause("misplaced"), elements_,
                 fmt::format("{} came from {}, in {}.", describe_sources(), describe_distances(),
                             runs_.describe(comparison_)),
                 margin_ < 2 * convincing};
}

}  // namespace exactops::verify

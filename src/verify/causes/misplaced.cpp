// misplaced: runs of the output came from a constant distance away, in an input or in the results.
#include <algorithm>
#include <cmath>
#include <set>

#include "verify/base/wording.hpp"
#include "verify/causes/causes.hpp"
#include "verify/diagnose/replay.hpp"
#include "verify/diagnose/runs.hpp"
#include "verify/generate/prefill.hpp"

namespace exactops::verify {
namespace {

using Match = Replay::Match;
using Shifts = std::vector<Shift>;

// The search widens in these steps. The last covers the largest tile, and a 16-bit index that
// wraps.
constexpr std::array<std::int64_t, 3> reaches{64, 4096, 1 << 17};
// Rows that are aligned down to 32 bytes cycle through this many distances in float32.
constexpr std::size_t recent_shifts = 8;
// A run that is not settled within this many elements has data that tells nothing.
constexpr std::int64_t longest_trial = 512;

class RunFitter {
 public:
  RunFitter(const WrongOutput& output, const Unexplained& unexplained)
      : output_(output),
        unexplained_(unexplained),
        replay_(output, unexplained),
        tries_left_(16 * (output.comparison.elements + reaches.back())) {}

  // False if some wrong element is in no run.
  bool fit_runs() {
    // The first run may come from before the tensor's start, where nothing can be compared. So a
    // later element supplies a distance to try on it.
    const Fit later =
        search(unexplained_.sample[unexplained_.sample.size() * 3 / 4].index, reaches.back());
    if (!later.is_found()) return false;
    remember(later.shift);

    const ElementSet& wrong = unexplained_.elements;
    for (std::int64_t position = wrong.next(0); position < output_.comparison.elements;) {
      if (runs_.count() == RunList::most_kept) {
        if (!fits_sample_from(position)) return false;
        break;
      }
      const Fit fit = search(position, 2 * output_.comparison.elements);
      if (!fit.is_found()) return false;
      position = wrong.next(add_run(position, fit));
      if (significance_.bits() < -2 * significant_bits) return false;
      if (runs_.count() == longest_trial / significant_count && is_shuffle()) return false;
    }
    // The runs had this shift for nothing, as one that had served before.
    significance_.add(-later.cost);
    return significance_.bits() > 0 && !is_shuffle();
  }

  [[nodiscard]] Evidence evidence(const Cause& cause) const {
    const std::string extent =
        is_sampled_
            ? " Those are the first runs. Of the later wrong elements, only a sample was tried."
            : "";
    return Evidence::fitted(
        cause, significance_, unexplained_.elements.count(),
        fmt::format("The values of {} came from {}, in {}.{}", describe_sources(),
                    describe_distances(), runs_.describe(output_.comparison), extent));
  }

 private:
  struct Fit {
    [[nodiscard]] bool is_found() const { return shift.distance != 0; }

    Shift shift{};
    // The evidence of its run, less the bits that it took to choose the shift.
    double bits = 0;
    double cost = 0;
  };

  void remember(const Shift& shift) {
    std::erase(recent_, shift);
    recent_.insert(recent_.begin(), shift);
    if (recent_.size() > recent_shifts) recent_.pop_back();
  }

  // Returns the run's end.
  std::int64_t add_run(std::int64_t position, const Fit& fit) {
    const std::int64_t end = replay_.first_difference(position, fit.shift);
    std::vector<Replay::Probe> before;
    while (std::ssize(before) < std::min(position, significant_count)) {
      before.push_back({position - 1 - std::ssize(before), fit.shift});
    }
    const std::vector<Match> matches = replay_.test(before);
    const auto agreeing = std::ranges::find_if(matches, [](Match m) { return m != Match::agrees; });
    std::int64_t last = end - 1;
    while (!unexplained_.elements.contains(last)) --last;
    runs_.add({position, last + 1}, {position - (agreeing - matches.begin()), end});
    last_value_ = output_.comparison.sample_at(last).actual;
    shifts_.push_back(fit.shift);
    remember(fit.shift);
    significance_.add(fit.bits);
    return end;
  }

  bool fits_sample_from(std::int64_t position) {
    is_sampled_ = true;
    return std::ranges::all_of(unexplained_.sample, [&](const Sample& sample) {
      return sample.index < position || search(sample.index, reaches[0]).is_found();
    });
  }

  // Single elements, each from a distance of its own, are some other reordering.
  [[nodiscard]] bool is_shuffle() const {
    std::set<std::int64_t> distances;
    std::int64_t length = 0;
    for (const Shift& shift : shifts_) distances.insert(shift.distance);
    for (const Run& run : runs_.kept()) length += run.end - run.begin;
    return length < 2 * runs_.count() && distances.size() > 2;
  }

  // The shifts of the last runs, and the one that continues their progression.
  [[nodiscard]] Shifts expected_shifts() const {
    Shifts shifts = recent_;
    if (shifts.empty()) return shifts;
    const std::int64_t step = shifts[0].distance - (shifts.size() > 1 ? shifts[1].distance : 0);
    shifts.insert(shifts.begin() + 1, {shifts[0].tensor, shifts[0].distance + step});
    return shifts;
  }

  // Every distance up to `reach`, the nearest first. Among them are those to the tensor's first
  // elements, and those of an index that has wrapped around or lost a carry.
  [[nodiscard]] Shifts shifts_within(std::int64_t reach, std::int64_t position) const {
    Shifts shifts;
    std::vector<std::size_t> sources = replay_.sources();
    // With a single input, a shift of the results is nearly the same as a shift of that input.
    if (sources.size() == 2 && reach > reaches[1]) sources.pop_back();
    for (std::int64_t step = 1; step <= reach; ++step) {
      for (const std::size_t source : sources) {
        const WalkedTensor& tensor = replay_.tensors[source];
        const std::int64_t offset = tensor.offset(position);
        const auto add = [&](std::int64_t distance) {
          if (offset + distance < tensor.lowest || offset + distance > tensor.highest) return;
          shifts.push_back({source, distance});
        };
        add(-step);
        add(step);
        if (step >= 63) continue;
        add(step - 1 - offset);
        if (std::int64_t{1} << step <= reaches[0]) continue;
        add(-(offset >> step << step));
        add(-(std::int64_t{1} << step));
      }
    }
    return shifts;
  }

  // Keeps testing the shifts that still agree, one element further each time, and returns the first
  // of those that agree for longest.
  [[nodiscard]] Fit longest_run(const Shifts& shifts, std::int64_t start, double cost) {
    std::vector<std::size_t> agreeing;
    for (std::size_t i = 0; i < shifts.size(); ++i) {
      if (shifts[i].distance != 0) agreeing.push_back(i);
    }
    Fit fit;
    double bits = 0;
    std::optional<Bits> previous = last_value_;
    const std::int64_t end = std::min(start + longest_trial, output_.comparison.elements);
    for (std::int64_t position = start; position < end && !Significance(fit.bits).is_ample();
         ++position) {
      std::vector<Replay::Probe> probes;
      for (const std::size_t i : agreeing) probes.push_back({position, shifts[i]});
      const std::vector<Match> matches = replay_.test(probes);
      tries_left_ -= std::ssize(probes);
      auto match = matches.begin();
      std::erase_if(agreeing, [&](std::size_t) { return *match++ != Match::agrees; });
      if (agreeing.empty()) break;
      const Sample sample = output_.comparison.sample_at(position);
      // A repeated value counts once, since it would fit wherever the data repeats.
      if (unexplained_.elements.contains(position) && sample.actual != previous) {
        bits += output_.surprise(sample);
      }
      previous = sample.actual;
      const double choice = cost + std::log2(static_cast<double>(agreeing[0] + 1));
      fit = {shifts[agreeing[0]], bits - choice, choice};
      // In constant data every shift agrees, and testing them all would take long.
      const auto room = static_cast<std::size_t>(reaches.back() / (position - start + 1));
      agreeing.resize(std::min(agreeing.size(), room));
    }
    return fit;
  }

  [[nodiscard]] Fit search(std::int64_t position, std::int64_t farthest) {
    Fit best = longest_run(expected_shifts(), position, 0);
    for (const std::int64_t reach : reaches) {
      // A distance that has served before needs no more than to fit again.
      if (best.is_found() && (is_significant(best.bits) || significance_.is_ample())) break;
      if (tries_left_ < 0) return {};
      // A new distance was fitted, so four more bits of evidence pay for the choice of its
      // magnitude.
      const Fit fit = longest_run(shifts_within(std::min(reach, farthest), position), position, 4);
      if (fit.is_found() && (!best.is_found() || fit.bits > best.bits)) best = fit;
      if (reach >= farthest) break;
    }
    if (best.is_found() && best.bits > 0) return best;
    // Data from outside the tensor fits anything, so it is the last resort.
    for (const Shift& shift : recent_) {
      if (replay_.test({{position, shift}})[0] == Match::unknown &&
          leaves_at_an_end(position, shift))
        return {shift, 0};
    }
    return best;
  }

  // Data from outside the tensor is garbage, so it would make its neighbours wrong too.
  [[nodiscard]] bool leaves_at_an_end(std::int64_t position, const Shift& shift) const {
    const std::int64_t end = std::min(position + std::min(std::abs(shift.distance), longest_trial),
                                      output_.comparison.elements);
    std::int64_t wrong = 0;
    for (std::int64_t i = position; i < end; ++i)
      wrong += unexplained_.elements.contains(i) ? 1 : 0;
    return 3 * wrong >= end - position;
  }

  [[nodiscard]] std::string describe_sources() const {
    std::vector<std::string> names;
    for (const std::size_t source : replay_.sources()) {
      // A short run can fit several sources, so one that few runs have is left out.
      const auto uses = std::ranges::count(shifts_, source, &Shift::tensor);
      if (uses * significant_count < std::ssize(shifts_)) continue;
      const bool is_all = source == replay_.results() && replay_.sources().size() > 2;
      names.push_back(is_all ? "all inputs, or the results," : replay_.tensors[source].name);
    }
    return names.empty() ? "the inputs" : listed(names, "and");
  }

  [[nodiscard]] std::string describe_distances() const {
    std::vector<std::int64_t> distances;
    std::set<std::int64_t> origins;
    for (std::size_t i = 0; i < shifts_.size(); ++i) {
      const std::int64_t distance = shifts_[i].distance;
      if (std::ranges::count(distances, distance) == 0) distances.push_back(distance);
      origins.insert(runs_.kept()[i].begin + distance);
    }
    const auto [low, high] = std::ranges::minmax(distances);
    if (low < 0 && high > 0) return fmt::format("{} elements away", abridged(distances, grouped));
    const char* const side = low < 0 ? "earlier" : "later";
    if (distances.size() == 1) return fmt::format("{} {}", counted(std::abs(low), "element"), side);
    return fmt::format(
        "{} elements {}{}",
        abridged(distances, [](std::int64_t each) { return grouped(std::abs(each)); }), side,
        origins.size() == 1 ? fmt::format(", always from {} on", grouped(*origins.begin())) : "");
  }

  const WrongOutput& output_;
  const Unexplained& unexplained_;
  Replay replay_;
  // This keeps the time in proportion to the output's size.
  std::int64_t tries_left_;
  RunList runs_;
  // The last wrong value of the last run.
  std::optional<Bits> last_value_;
  // The shift of each run, and the distinct ones of the last few runs, the latest first.
  Shifts shifts_;
  Shifts recent_;
  Significance significance_;
  bool is_sampled_ = false;
};

}  // namespace

std::optional<Prediction> predict_misplaced(const Cause& cause, const WrongOutput& output,
                                            const Unexplained& unexplained) {
  const Comparison& comparison = output.comparison;
  // An eye's zeros and ones would fit any distance.
  if (comparison.signature->diagonal(comparison.actual.shape())) return std::nullopt;
  if (!may_be_from_elsewhere(output, unexplained)) return std::nullopt;
  const Bits marker = unwritten_marker(comparison.type);
  if (comparison.type.part_bits > 8 &&
      std::ranges::count(unexplained.sample, marker, &Sample::actual) != 0)
    return std::nullopt;
  RunFitter fitter(output, unexplained);
  if (!fitter.fit_runs()) return std::nullopt;
  return {{fitter.evidence(cause)}};
}

}  // namespace exactops::verify

#include "verify/diagnose/runs.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "verify/base/wording.hpp"

namespace exactops::verify {
namespace {

// By Stirling's formula, since std::lgamma is not safe on several threads.
double log2_factorial(double n) {
  return n < 2 ? 0 : (n + 0.5) * std::log2(n) - 1.442695 * n + 1.325748 + 0.120225 / n;
}

double log2_choose(double n, double k) {
  return log2_factorial(n) - log2_factorial(k) - log2_factorial(n - k);
}

}  // namespace

void RunList::add(const Run& run) {
  if (++count_ <= threshold::most_runs_kept) kept_.push_back(run);
  last_end_ = run.end;
}

void RunList::extend(std::int64_t end) {
  if (count_ <= threshold::most_runs_kept) kept_.back().end = end;
  last_end_ = end;
}

std::pair<std::int64_t, std::int64_t> RunList::period() const {
  std::map<std::int64_t, std::int64_t> gaps;
  std::pair<std::int64_t, std::int64_t> best{0, 0};
  for (std::size_t i = 1; i < kept_.size(); ++i) {
    const std::int64_t gap = kept_[i].begin - kept_[i - 1].begin;
    if (++gaps[gap] > best.second) best = {gap, gaps[gap]};
  }
  return best;
}

std::string RunList::describe(const Comparison& comparison) const {
  const std::int64_t begin = kept_[0].begin;
  const Shape& shape = comparison.actual.shape();
  const std::string where =
      fmt::format("({}byte {})", shape.size() > 1 ? bracketed(unravel(begin, shape)) + ", " : "",
                  grouped(begin * size_of(comparison.type.dtype)));
  std::vector<std::int64_t> lengths;
  std::int64_t total = 0;
  for (const Run& run : kept_) total += lengths.emplace_back(run.end - run.begin);
  const bool reaches_end = last_end_ == comparison.elements && total == last_end_ - begin;
  if (count_ == 1) {
    if (total == comparison.elements) return "the whole output";
    if (!reaches_end || total == 1) {
      return fmt::format("1 run of {}, at {} {}", counted(total, "element"), landmark(begin),
                         where);
    }
    return fmt::format("the last {}, from {} on {}", counted(total, "element"), landmark(begin),
                       where);
  }
  std::sort(lengths.begin(), lengths.end());
  const std::int64_t median = lengths[lengths.size() / 2];
  const auto slack =
      static_cast<std::int64_t>(threshold::alike_length_share * static_cast<double>(median)) + 1;
  const std::int64_t lower_quartile = lengths[lengths.size() / 4];
  const std::int64_t upper_quartile = lengths[lengths.size() * 3 / 4];
  const bool are_alike = lower_quartile >= median - slack && upper_quartile <= median + slack;
  const std::string length = lengths.front() == lengths.back() ? counted(median, "element")
                             : are_alike ? "about " + counted(median, "element")
                                         : fmt::format("{} to {}", grouped(lengths.front()),
                                                       counted(lengths.back(), "element"));
  const auto [gap, alike] = period();
  const bool is_periodic = threshold::gaps_to_state_a_period.is_reached(alike, kept_.size() - 1);
  return fmt::format("{} of {}, {}{} {}", counted(count_, "run"), length,
                     is_periodic ? fmt::format("one every {}, ", grouped(gap)) : "",
                     reaches_end ? fmt::format("from {} on", landmark(begin))
                                 : fmt::format("the first at {}", landmark(begin)),
                     where);
}

std::int64_t roundest(std::int64_t low, std::int64_t high) {
  while (high > 0 && (high & (high - 1)) >= low) high &= high - 1;
  return high;
}

void Region::open(std::int64_t position) {
  is_open_ = true;
  starts_with_hit_ |= last_miss_ < 0;
  runs_.add({roundest(std::max(last_miss_ + 1, position - threshold::most_edge_blur), position),
             position + 1});
}

void Region::close(std::int64_t limit) {
  is_open_ = false;
  runs_.extend(roundest(end_, std::min(limit, end_ + threshold::most_edge_blur)));
}

Region::Window Region::find_window() const {
  Window best;
  if (hits_ < threshold::enough_hits_for_a_part) return best;
  const std::int64_t span = hit_places_.back() - hit_places_.front();
  // A period must repeat at least once.
  const std::int64_t longest = std::min(span / 2, threshold::longest_period);
  for (std::int64_t period = threshold::shortest_period; period <= longest; ++period) {
    Window window{period, period, 0};
    const bool is_narrow =
        std::all_of(hit_places_.begin(), hit_places_.end(), [&](std::int64_t place) {
          window.low = std::min(window.low, place % period);
          window.high = std::max(window.high, place % period);
          return static_cast<double>(window.high - window.low + 1) <=
                 threshold::widest_window_share * static_cast<double>(period);
        });
    if (!is_narrow ||
        std::any_of(miss_places_.begin(), miss_places_.end(), [&](std::int64_t place) {
          return place % period >= window.low && place % period <= window.high;
        })) {
      continue;
    }
    const double length = std::log2(static_cast<double>(period));
    const double each = length - std::log2(static_cast<double>(window.high - window.low + 1));
    window.bits =
        static_cast<double>(hit_places_.size()) * each - threshold::window_parameters * length;
    if (window.bits > best.bits) best = window;
  }
  return best;
}

std::string Region::describe(const Comparison& comparison) const {
  const Window window = find_window();
  if (window.bits < threshold::enough_bits_for_several_tests) return runs_.describe(comparison);
  return fmt::format("elements {} to {} of every {}{}", window.low, window.high,
                     grouped(window.period),
                     window.period == comparison.columns() ? ", which is a row" : "");
}

double Region::bits() const {
  if (telling_hits_ == 0) return 0;
  if (misses_ == 0) return threshold::bits_of_an_unrefuted_hit * static_cast<double>(telling_hits_);
  const auto hits = static_cast<double>(hits_);
  const auto misses = static_cast<double>(misses_);
  const auto runs = static_cast<double>(runs_.count());
  const double all_orders = log2_choose(hits + misses, hits);

  // Wald and Wolfowitz's test: the share of all orders of hits and misses that have so few runs.
  double best = 0;
  if (runs_.count() == 1 && (starts_with_hit_ || last_miss_ < end_)) {
    best = all_orders - 1;
  } else if (runs <= threshold::most_runs_against_chance * hits * (misses + 1) / (hits + misses)) {
    best = all_orders - log2_choose(hits - 1, runs - 1) - log2_choose(misses + 1, runs) -
           2 * std::log2(runs);
  }
  // Short runs can still be regular.
  if (best < threshold::bits_without_a_window) best = std::max(best, find_window().bits);
  if (lattice_.step > 1) {
    // Two hits fix the spacing, and the rest confirm it.
    best = std::max(best, (hits - 2) * std::log2(static_cast<double>(lattice_.step)));
  }
  const auto [gap, alike] = runs_.period();
  if (gap >= threshold::shortest_period &&
      threshold::gaps_to_prove_a_period.is_reached(alike, runs_.kept().size() - 1)) {
    best =
        std::max(best, static_cast<double>(alike - 1) * (std::log2(static_cast<double>(gap)) - 1));
  }
  return best;
}

}  // namespace exactops::verify

#include "verify/diagnose/runs.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>

#include "verify/base/significance.hpp"
#include "verify/base/wording.hpp"

namespace exactops::verify {
namespace {

// By Stirling's formula, since std::lgamma is not safe on several threads.
double log2_factorial(double n) {
  using std::numbers::log2e, std::numbers::pi;
  return n < 2 ? 0 : n * std::log2(n) + std::log2(2 * pi * n) / 2 + (1 / (12 * n) - n) * log2e;
}

double log2_choose(double n, double k) {
  return log2_factorial(n) - log2_factorial(k) - log2_factorial(n - k);
}

// The position from `low` to `high` with the most factors of two.
std::int64_t roundest(std::int64_t low, std::int64_t high) {
  while (high > 0 && (high & (high - 1)) >= low) high &= high - 1;
  return high;
}

}  // namespace

void RunList::add(const Run& certain, const Run& widest) {
  // More elements in a row are hardly right by chance.
  constexpr std::int64_t blur = significant_count;
  const std::int64_t earliest = std::max({widest.begin, certain.begin - blur, last_end_});
  last_end_ = roundest(certain.end, std::min(widest.end, certain.end + blur));
  if (++count_ <= most_kept) kept_.push_back({roundest(earliest, certain.begin), last_end_});
}

std::int64_t RunList::period() const {
  std::map<std::int64_t, std::size_t> gaps;
  for (std::size_t i = 1; i < kept_.size(); ++i) {
    const std::int64_t gap = kept_[i].begin - kept_[i - 1].begin;
    if (2 * ++gaps[gap] >= kept_.size()) return gap;
  }
  return 0;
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
  const std::int64_t middle_half = lengths[lengths.size() * 3 / 4] - lengths[lengths.size() / 4];
  const std::string length =
      lengths.front() == lengths.back() ? counted(median, "element")
      : middle_half <= median / 4 + 1
          ? "about " + counted(median, "element")
          : fmt::format("{} to {}", grouped(lengths.front()), counted(lengths.back(), "element"));
  const std::int64_t gap = period();
  return fmt::format("{} of {}, {}{} {}", counted(count_, "run"), length,
                     gap != 0 ? fmt::format("one every {}, ", grouped(gap)) : "",
                     reaches_end ? fmt::format("from {} on", landmark(begin))
                                 : fmt::format("the first at {}", landmark(begin)),
                     where);
}

void Region::hit(std::int64_t position) {
  if (open_.end == 0) open_.begin = position;
  open_.end = position + 1;
  touches_an_end_ |= misses_ == 0;
  if (++hits_ <= RunList::most_kept / 4) hit_places_.push_back(position);
}

void Region::close(std::int64_t limit) {
  runs_.add(open_, {last_miss_ + 1, limit});
  open_.end = 0;
}

void Region::finish(std::int64_t elements) {
  if (open_.end == 0) return;
  touches_an_end_ = true;
  close(elements);
}

Region::Window Region::find_window() const {
  // Longer periods are no tile's or row's.
  constexpr std::int64_t longest_period = 4096;
  Window best;
  const std::int64_t span = hit_places_.back() - hit_places_.front();
  for (std::int64_t period = 2; period <= std::min(span / 2, longest_period); ++period) {
    Window window{period, period, 0};
    const bool is_narrow = std::ranges::all_of(hit_places_, [&](std::int64_t place) {
      window.low = std::min(window.low, place % period);
      window.high = std::max(window.high, place % period);
      return 2 * (window.high - window.low + 1) <= period;
    });
    const auto is_inside = [&](std::int64_t place) {
      return place % period >= window.low && place % period <= window.high;
    };
    if (!is_narrow || std::ranges::any_of(miss_places_, is_inside)) continue;
    const double choice = std::log2(static_cast<double>(period));
    const double each = choice - std::log2(static_cast<double>(window.high - window.low + 1));
    // The period and both ends of the window were fitted.
    window.bits = static_cast<double>(hit_places_.size()) * each - 3 * choice;
    if (window.bits > best.bits) best = window;
  }
  return best;
}

std::string Region::describe(const Comparison& comparison) const {
  const Window window = find_window();
  if (!is_significant(window.bits)) return runs_.describe(comparison);
  return fmt::format("elements {} to {} of every {}{}", window.low, window.high,
                     grouped(window.period),
                     window.period == comparison.columns() ? ", which is a row" : "");
}

double Region::bits() const {
  if (hits_ == 0) return 0;
  const auto hits = static_cast<double>(hits_);
  const auto misses = static_cast<double>(misses_);
  const auto runs = static_cast<double>(runs_.count());
  const double all_orders = log2_choose(hits + misses, hits);
  if (runs_.count() == 1 && touches_an_end_) return std::max(all_orders - 1, 0.0);
  // Wald and Wolfowitz's test: the share of all orders of hits and misses that have so few runs.
  double bits = 0;
  if (runs < hits * (misses + 1) / (hits + misses)) {
    bits = all_orders - log2_choose(hits - 1, runs - 1) - log2_choose(misses + 1, runs) -
           2 * std::log2(runs);
  }
  return Significance(bits).is_ample() ? bits : std::max(bits, find_window().bits);
}

}  // namespace exactops::verify

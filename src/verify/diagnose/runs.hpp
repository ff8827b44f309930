// The stretches of an output on which a cause acts.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "verify/compare/comparison.hpp"

namespace exactops::verify {

struct Run {
  std::int64_t begin;
  std::int64_t end;
};

// Keeps the first few thousand runs, and counts them all.
class RunList {
 public:
  static constexpr std::int64_t most_kept = 4096;

  // The runs come in order. Elements that are right by chance blur a run's edges, so it may begin
  // anywhere from `widest.begin` to `certain.begin`, and end likewise. Tiles start at round
  // positions, so the roundest ones are taken.
  void add(const Run& certain, const Run& widest);

  [[nodiscard]] std::int64_t count() const { return count_; }
  [[nodiscard]] const std::vector<Run>& kept() const { return kept_; }

  // "8 runs of about 230 elements, one every 1,264, the first at 1,024 (byte 2,048)"
  [[nodiscard]] std::string describe(const Comparison& comparison) const;

 private:
  // The distance between the starts of most neighbours, or 0 if there is no such distance.
  [[nodiscard]] std::int64_t period() const;

  std::vector<Run> kept_;
  std::int64_t count_ = 0;
  std::int64_t last_end_ = 0;
};

// Collects, in order, the elements that a cause predicts (hits) and those that contradict it
// (misses). A cause may act on only a part of an output, such as the tail of each tile. Position
// then decides which elements are hits, so they lie in runs or at the same places of a period.
class Region {
 public:
  void hit(std::int64_t position);
  void miss(std::int64_t position) {
    if (open_.end != 0) close(position);
    last_miss_ = position;
    if (++misses_ <= 2 * RunList::most_kept) miss_places_.push_back(position);
  }
  // Call this after the last element.
  void finish(std::int64_t elements);

  [[nodiscard]] std::int64_t hits() const { return hits_; }
  [[nodiscard]] std::int64_t misses() const { return misses_; }
  [[nodiscard]] const RunList& runs() const { return runs_; }

  // The evidence that the hits are not scattered at random among the misses.
  [[nodiscard]] double bits() const;
  // Where the hits lie.
  [[nodiscard]] std::string describe(const Comparison& comparison) const;

 private:
  // The places from `low` to `high` of every period.
  struct Window {
    std::int64_t period = 0;
    std::int64_t low = 0;
    std::int64_t high = 0;
    double bits = 0;
  };

  [[nodiscard]] Window find_window() const;
  void close(std::int64_t limit);

  RunList runs_;
  // The positions of the first hits, and of the first misses.
  std::vector<std::int64_t> hit_places_;
  std::vector<std::int64_t> miss_places_;
  // The hits since the last miss. Its end is 0 if there is none.
  Run open_{0, 0};
  std::int64_t last_miss_ = -1;
  std::int64_t hits_ = 0;
  std::int64_t misses_ = 0;
  bool touches_an_end_ = false;
};

}  // namespace exactops::verify

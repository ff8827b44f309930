// The stretches of an output on which a cause acts.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "verify/compare/comparison.hpp"
#include "verify/compare/positions.hpp"
#include "verify/diagnose/thresholds.hpp"

namespace exactops::verify {

struct Run {
  std::int64_t begin;
  std::int64_t end;
};

// Keeps the first few thousand runs, and counts them all.
class RunList {
 public:
  void add(const Run& run);
  // Moves the last run's end.
  void extend(std::int64_t end);

  [[nodiscard]] std::int64_t count() const { return count_; }
  [[nodiscard]] const std::vector<Run>& kept() const { return kept_; }

  // The commonest distance between the starts of two neighbours, and how many have it.
  [[nodiscard]] std::pair<std::int64_t, std::int64_t> period() const;

  // "8 runs of about 230 elements, one every 1,264, the first at 1,024 (...)"
  [[nodiscard]] std::string describe(const Comparison& comparison) const;

 private:
  std::vector<Run> kept_;
  std::int64_t count_ = 0;
  std::int64_t last_end_ = 0;
};

// The position from `low` to `high` with the most factors of two. Elements that are right by chance
// blur a run's edges, and tiles start at round positions.
std::int64_t roundest(std::int64_t low, std::int64_t high);

// Collects, in order, the elements that show a cause and those that refute it. A cause may act on a
// part of an output only if position, and not value, decides which is which.
class Region {
 public:
  // `is_telling` is false for an element that many faults would get wrong in this way.
  void hit(std::int64_t position, bool is_telling = true) {
    if (!is_open_) open(position);
    end_ = position + 1;
    ++hits_;
    telling_hits_ += is_telling ? 1 : 0;
    lattice_.add(position);
    if (hits_ <= threshold::most_hits_kept) hit_places_.push_back(position);
  }

  void miss(std::int64_t position) {
    if (is_open_) close(position);
    last_miss_ = position;
    if (++misses_ <= threshold::most_misses_kept) miss_places_.push_back(position);
  }

  void finish(std::int64_t elements) {
    if (is_open_) close(elements);
  }

  // Whether the last element collected was a hit.
  [[nodiscard]] bool is_open() const { return is_open_; }
  [[nodiscard]] std::int64_t hits() const { return hits_; }
  [[nodiscard]] std::int64_t telling_hits() const { return telling_hits_; }
  [[nodiscard]] std::int64_t misses() const { return misses_; }
  [[nodiscard]] const RunList& runs() const { return runs_; }

  // The evidence that the hits are not scattered among the misses.
  [[nodiscard]] double bits() const;
  // Where the hits lie.
  [[nodiscard]] std::string describe(const Comparison& comparison) const;

 private:
  // The same few places of every period, as a tile's or a row's tail is.
  struct Window {
    std::int64_t period = 0;
    std::int64_t low = 0;
    std::int64_t high = 0;
    double bits = 0;
  };

  [[nodiscard]] Window find_window() const;
  void open(std::int64_t position);
  void close(std::int64_t limit);

  RunList runs_;
  EvenRange lattice_;
  // The positions of the first hits, and of the first misses.
  std::vector<std::int64_t> hit_places_;
  std::vector<std::int64_t> miss_places_;
  bool is_open_ = false;
  bool starts_with_hit_ = false;
  std::int64_t end_ = 0;
  std::int64_t last_miss_ = -1;
  std::int64_t hits_ = 0;
  std::int64_t telling_hits_ = 0;
  std::int64_t misses_ = 0;
};

}  // namespace exactops::verify

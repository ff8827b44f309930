// Runs numbered pieces of work on several threads, with results that do not depend on how many.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <string_view>
#include <type_traits>
#include <vector>

#include <exactops/verify/operation.hpp>

#include "core/text.hpp"
#include "core/threads.hpp"

namespace exactops::verify {

class Workers {
 public:
  static constexpr int most = 32;

  // `threads` is as in Options.
  Workers(int threads, Progress progress) : progress_(std::move(progress)), allowed_(threads) {
    if (threads < 0) {
      refuse(ErrorCode::argument, "threads is {}; it must be 0 (automatic) or more", threads);
    }
  }

  // With the calling thread as the only one.
  [[nodiscard]] Workers alone() const { return {1, progress_}; }

  // How many threads share this many pieces. Each holds about a megabyte of scratch space.
  [[nodiscard]] int count(std::int64_t pieces) const {
    return count_threads(allowed_, std::min<std::int64_t>(pieces, most));
  }

  // Calls work(piece, worker) in any order. Then, in order and on this thread, it gives each result
  // to merge, until that returns false.
  template <class Work, class Merge>
  void run(std::string_view stage, std::int64_t pieces, Work work, Merge merge) const {
    std::vector<std::invoke_result_t<Work, std::int64_t, int>> results;
    // Rounds grow, so that stopping early wastes little.
    const int threads = count(pieces);
    std::int64_t round = threads;
    for (std::int64_t first = 0; first < pieces; first += std::ssize(results)) {
      results.resize(static_cast<std::size_t>(std::min(round, pieces - first)));
      round = std::min<std::int64_t>(2 * round, std::int64_t{64} * threads);
      std::atomic<std::size_t> next = 0;
      run_team(threads, [&](int worker, int /*team_size*/) {
        for (std::size_t i = next++; i < results.size(); i = next++) {
          results[i] = work(first + static_cast<std::int64_t>(i), worker);
        }
      });
      if (!std::all_of(results.begin(), results.end(), merge)) return;
      report(stage, first + std::ssize(results), pieces);
    }
  }

  void report(std::string_view stage, std::int64_t done, std::int64_t pieces) const {
    if (progress_) progress_(stage, static_cast<double>(done) / static_cast<double>(pieces));
  }

 private:
  Progress progress_;
  int allowed_;
};

}  // namespace exactops::verify

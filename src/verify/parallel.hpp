// Runs numbered pieces of work on several threads, with results that do not depend on how many.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <future>
#include <string_view>
#include <thread>
#include <type_traits>
#include <vector>

#include <exactops/verify/operation.hpp>

#include "core/float_state.hpp"
#include "core/text.hpp"

namespace exactops::verify {

class Workers {
 public:
  // `threads` is as in Options.
  Workers(int threads, const Progress& progress) : progress_(progress) {
    if (threads < 0) {
      refuse(ErrorCode::argument, "threads is {}; it must be 0 (automatic) or more", threads);
    }
    const int processors = std::max(static_cast<int>(std::thread::hardware_concurrency()), 1);
    // Each holds a few megabytes of scratch space.
    constexpr int most = 32;
    count_ = std::min({threads == 0 ? processors : threads, processors, most});
  }

  [[nodiscard]] int count() const { return count_; }

  // Calls work(piece, worker) in any order. Then, in order and on this thread, it gives each result
  // to merge, until that returns false.
  template <class Work, class Merge>
  void run(std::string_view stage, std::int64_t pieces, Work work, Merge merge) const {
    std::vector<std::invoke_result_t<Work, std::int64_t, int>> results;
    // Rounds grow, so that stopping early wastes little.
    std::int64_t round = count_;
    for (std::int64_t first = 0; first < pieces; first += std::ssize(results)) {
      results.resize(static_cast<std::size_t>(std::min(round, pieces - first)));
      round = std::min<std::int64_t>(2 * round, std::int64_t{64} * count_);
      std::atomic<std::size_t> next = 0;
      const auto drain = [&](int worker) {
        const DefaultFloatState float_state;
        for (std::size_t i = next++; i < results.size(); i = next++) {
          results[i] = work(first + static_cast<std::int64_t>(i), worker);
        }
      };
      std::vector<std::future<void>> helpers;
      for (int worker = 1; worker < count_ && worker < std::ssize(results); ++worker) {
        helpers.push_back(std::async(std::launch::async, drain, worker));
      }
      drain(0);
      for (auto& helper : helpers) helper.get();
      if (!std::all_of(results.begin(), results.end(), merge)) return;
      if (progress_) {
        progress_(stage,
                  static_cast<double>(first + std::ssize(results)) / static_cast<double>(pieces));
      }
    }
  }

 private:
  const Progress& progress_;
  int count_;
};

}  // namespace exactops::verify

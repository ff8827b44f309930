#include "check.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <future>
#include <memory>
#include <string_view>
#include <thread>

#include <fmt/format.h>

#include "mpfr_oracle.hpp"
#include "random.hpp"
#include "subjects.hpp"

namespace exhaustive {
namespace {

using std::size_t;
using std::uint64_t;

// No slice has fewer, so small spaces run in full and the kernel rule's lines are all reached.
constexpr uint64_t min_blocks = 256;
constexpr size_t examples_per_thread = 5;

std::string to_hex(const Type& type, const Column& column, size_t index) {
  std::string text;
  for (size_t part = 0; part < type.parts; ++part) {
    const uint64_t bits = column.get_bits(index * type.parts + part, type.part_bytes());
    text += fmt::format("{}{:0{}X}", part == 0 ? "" : ":", bits, 2 * type.part_bytes());
  }
  return text;
}

void add(Outcome& total, const Outcome& part) {
  total.cases += part.cases;
  total.mpfr_cases += part.mpfr_cases;
  total.mismatches += part.mismatches;
  total.examples.insert(total.examples.end(), part.examples.begin(), part.examples.end());
  for (size_t line = 0; line < total.coverage.lines.size(); ++line) {
    total.coverage.lines[line] += part.coverage.lines[line];
  }
  total.coverage.lost_carries += part.coverage.lost_carries;
}

class Job {
 public:
  Job(const Space& space, Selection selection)
      : space_(space),
        subjects_(subjects_of(space)),
        seed_(selection.seed),
        blocks_((space.size() + block_cases - 1) / block_cases),
        chosen_blocks_(std::min(blocks_, std::max(min_blocks, blocks_ / selection.slice))) {}

  // One thread's share.
  Outcome work() {
    Outcome outcome;
    const auto block = std::make_unique<Block>();
    for (uint64_t turn = next_++; turn < chosen_blocks_; turn = next_++) {
      // One block from each of equal stretches spreads a slice over the whole space.
      Random random(~seed_, turn);
      const uint64_t first = turn * blocks_ / chosen_blocks_;
      const uint64_t end = (turn + 1) * blocks_ / chosen_blocks_;
      space_.fill(*block, first + random.below(end - first), seed_);
      space_.oracle(*block);
      check_subjects(*block, outcome);
      if (space_.input.format) check_with_mpfr(*block, random, outcome);
    }
    outcome.coverage = block->coverage;
    return outcome;
  }

  [[nodiscard]] double share_done() const {
    return std::min(1.0, static_cast<double>(next_) / static_cast<double>(chosen_blocks_));
  }

 private:
  void check_subjects(Block& block, Outcome& outcome) const {
    const size_t bytes = block.size * space_.output.bytes();
    for (const Subject& subject : subjects_) {
      // Otherwise an element left unwritten would pass on the last subject's result.
      std::memset(block.actual.bytes.data(), 0xA5, bytes);
      subject.compute(block);
      if (std::memcmp(block.actual.bytes.data(), block.expected.bytes.data(), bytes) == 0) continue;
      for (size_t i = 0; i < block.size; ++i) compare(subject.name, block, i, outcome);
    }
    outcome.cases += block.size;
  }

  // The subjects are held to the oracle, so holding that to MPFR holds them to it too.
  void check_with_mpfr(Block& block, Random& random, Outcome& outcome) const {
    const bool whole = blocks_ <= min_blocks;
    for (size_t i = 0; i < (whole ? block.size : 1); ++i) {
      const size_t index = whole ? i : static_cast<size_t>(random.below(block.size));
      if (!compute_with_mpfr(space_, block, index)) continue;
      compare("MPFR", block, index, outcome);
      ++outcome.mpfr_cases;
    }
  }

  void compare(std::string_view who, const Block& block, size_t index, Outcome& outcome) const {
    const size_t size = space_.output.bytes();
    if (block.actual.get_bits(index, size) == block.expected.get_bits(index, size)) return;
    if (++outcome.mismatches > examples_per_thread) return;
    std::string operands = to_hex(space_.input, block.a, index);
    if (space_.is_binary()) operands.append(",").append(to_hex(space_.input, block.b, index));
    outcome.examples.push_back(fmt::format(
        "{} of {}: {} gives {}, the oracle {}", space_.name(), operands, who,
        to_hex(space_.output, block.actual, index), to_hex(space_.output, block.expected, index)));
  }

  const Space& space_;
  std::vector<Subject> subjects_;
  uint64_t seed_;
  uint64_t blocks_;
  uint64_t chosen_blocks_;
  std::atomic<uint64_t> next_ = 0;
};

}  // namespace

Outcome check(const Space& space, Selection selection,
              const std::function<void(double)>& progress) {
  Job job(space, selection);
  const unsigned cores = std::max(1U, std::thread::hardware_concurrency());
  std::vector<std::future<Outcome>> workers(mpfr_is_thread_safe() ? cores : 1);
  for (auto& worker : workers) worker = std::async(std::launch::async, &Job::work, &job);
  Outcome total;
  for (auto& worker : workers) {
    while (worker.wait_for(std::chrono::seconds(1)) != std::future_status::ready) {
      progress(job.share_done());
    }
    add(total, worker.get());
  }
  return total;
}

}  // namespace exhaustive

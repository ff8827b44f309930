// exactops_bench: by default, every path on every backend. With --suite=ROUNDS, the whole suite on
// the fastest backend beside the peers, taking turns within each case.
#include <chrono>
#include <memory>
#include <string_view>
#include <thread>
#include <utility>

#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include "io/parse.hpp"
#include "workload.hpp"

namespace exactops::bench {
namespace {

constexpr double seconds_each = 0.02;

// One at a time, since the largest take gigabytes.
const Workload& workload_for(const Case& wanted) {
  static std::unique_ptr<Workload> current;
  if (!current || &current->description != &wanted) {
    current.reset();
    current = std::make_unique<Workload>(wanted);
  }
  return *current;
}

void measure(benchmark::State& state, const Workload& workload, const Runner& run) {
  for ([[maybe_unused]] auto iteration : state) run();
  state.SetItemsProcessed(state.iterations() * workload.elements());
  state.SetBytesProcessed(state.iterations() * workload.bytes());
}

template <class Body>
void add(const Case& each, std::string_view contender, int threads, const Body& body) {
  const std::string name =
      fmt::format("{}/{}/{}", each.name, contender, threads == 1 ? "one" : "all");
  benchmark::RegisterBenchmark(
      name.c_str(), [&each, body](benchmark::State& state) { body(state, workload_for(each)); })
      ->MinTime(seconds_each)
      ->UseRealTime();
}

void add_ours(const Case& each, std::string_view contender, Backend backend, int threads) {
  add(each, contender, threads, [=](benchmark::State& state, const Workload& workload) {
    // An explicit count, because a peer changes OpenMP's default.
    const int count =
        threads == 0 ? static_cast<int>(std::thread::hardware_concurrency()) : threads;
    measure(state, workload, workload.runner(backend, count));
  });
}

// The quickest of a peer's formulations, by a short trial of each.
Runner quickest(const std::vector<Runner>& formulations) {
  using Clock = std::chrono::steady_clock;
  Runner best = formulations[0];
  auto best_time = Clock::duration::max();
  const auto stop = Clock::now() + std::chrono::milliseconds(10);
  for (int trial = 0; formulations.size() > 1 && (trial < 2 || Clock::now() < stop); ++trial) {
    for (const Runner& run : formulations) {
      // Once before, to put the cache in the state that this one leaves it in.
      run();
      const auto start = Clock::now();
      run();
      if (const auto time = Clock::now() - start; time < best_time) {
        best_time = time;
        best = run;
      }
    }
  }
  return best;
}

// What all rounds of one peer on one case share.
struct Choice {
  bool made = false;
  Runner run;
  double share_differing = -1;
};

void add_peer(const Case& each, const Peer& peer, int threads,
              const std::shared_ptr<Choice>& choice) {
  add(each, peer.name, threads,
      [&peer, threads, choice](benchmark::State& state, const Workload& workload) {
        if (peer.set_threads != nullptr) peer.set_threads(threads);
        if (!std::exchange(choice->made, true)) {
          const std::vector<Runner> formulations = peer.formulations(workload);
          if (!formulations.empty()) choice->run = quickest(formulations);
          if (choice->run && peer.computes_result && workload.elements() <= 1 << 21) {
            choice->share_differing = workload.share_differing(choice->run);
          }
        }
        if (!choice->run) return state.SkipWithError("this peer has no such operation");
        measure(state, workload, choice->run);
        if (choice->share_differing >= 0) state.counters["differing"] = choice->share_differing;
      });
}

void add_rounds(const Case& each, int rounds) {
  const bool special = each.name.starts_with("special/");
  const bool ours_alone = special || each.name.starts_with("scaling/");
  std::vector<std::shared_ptr<Choice>> choices(2 * peers().size());
  for (auto& choice : choices) choice = std::make_shared<Choice>();
  for (int round = 0; round < rounds; ++round) {
    add_ours(each, "exactops", Backend(), 1);
    if (special) add_ours(each, "scalar", backend("scalar"), 1);
    if (ours_alone) continue;
    for (std::size_t i = 0; i < peers().size(); ++i) add_peer(each, peers()[i], 1, choices[2 * i]);
    add_ours(each, "exactops", Backend(), 0);
    for (std::size_t i = 0; i < peers().size(); ++i) {
      if (peers()[i].set_threads != nullptr) add_peer(each, peers()[i], 0, choices[2 * i + 1]);
    }
  }
}

void print_help() {
  fmt::print(
      "exactops_bench [--suite=ROUNDS] [OPTION...]\n\n"
      "Example:\n  exactops_bench --benchmark_filter=atan-grad/float16\n\n");
  benchmark::PrintDefaultHelp();
}

int run(int argc, char** argv) {
  benchmark::Initialize(&argc, argv, print_help);
  constexpr std::string_view flag = "--suite=";
  const std::string_view argument = argc == 2 ? argv[1] : "";
  const int rounds = argument.starts_with(flag)
                         ? io::parse_number<int>(argument.substr(flag.size())).value_or(0)
                         : 0;
  if (rounds < 1 && benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;

  const std::vector<Case> cases = rounds > 0 ? suite_cases() : path_cases();
  for (const Case& each : cases) {
    if (rounds > 0) {
      add_rounds(each, rounds);
    } else {
      for (const Backend& backend : backends()) add_ours(each, backend.name(), backend, 1);
    }
  }
  benchmark::AddCustomContext("backend", std::string(Backend().name()));
  for (const Peer& peer : peers()) {
    if (peer.computes_result) benchmark::AddCustomContext(peer.name, peer.version);
  }
  return benchmark::RunSpecifiedBenchmarks() > 0 ? 0 : 2;
}

}  // namespace
}  // namespace exactops::bench

int main(int argc, char** argv) { return exactops::bench::run(argc, argv); }

// exactops_bench. print_help says what it measures.
#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <functional>
#include <memory>
#include <random>
#include <string_view>
#include <thread>
#include <utility>

#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include "core/parse.hpp"
#include "workload.hpp"

namespace exactops::bench {
namespace {

// A shared machine keeps changing its pace, so the contenders' turns are short.
constexpr double seconds_a_turn = 0.003;
constexpr double seconds_alone = 0.02;

Backend measured_backend() {
  const char* const name = std::getenv("EXACTOPS_BENCH_BACKEND");
  return name != nullptr ? backend(name) : Backend();
}

// One at a time, since the largest take gigabytes.
const Workload& workload_for(const Case& wanted) {
  static std::unique_ptr<Workload> current;
  if (!current || &current->description != &wanted) {
    current.reset();
    current = std::make_unique<Workload>(wanted);
  }
  return *current;
}

void measure(benchmark::State& state, const Workload& workload, const Runner& call) {
  const Runner run = workload.complete(call);
  // Untimed, to put the cache in the state that this contender leaves it in.
  run();
  for ([[maybe_unused]] auto iteration : state) run();
  state.SetItemsProcessed(state.iterations() * workload.elements());
  state.SetBytesProcessed(state.iterations() * workload.bytes());
}

// A contender's place in the results.
struct Entry {
  const Case& of;
  std::string_view contender;
  std::string_view pass = "one";
  double seconds = seconds_a_turn;
};

template <class Body>
void add(const Entry& entry, const Body& body) {
  const std::string name = fmt::format("{}/{}/{}", entry.of.name, entry.contender, entry.pass);
  benchmark::RegisterBenchmark(
      name.c_str(),
      [&of = entry.of, body](benchmark::State& state) { body(state, workload_for(of)); })
      ->MinTime(entry.seconds)
      ->UseRealTime();
}

void add_ours(const Entry& entry, Backend backend, int threads) {
  add(entry, [=](benchmark::State& state, const Workload& workload) {
    measure(state, workload, workload.runner(backend, threads));
  });
}

// The quickest of a peer's formulations, by short trials of each.
Runner quickest(const std::vector<Runner>& formulations) {
  using Clock = std::chrono::steady_clock;
  Runner best = formulations[0];
  auto best_time = Clock::duration::max();
  for (int trial = 0; formulations.size() > 1 && trial < 4; ++trial) {
    for (const Runner& run : formulations) {
      run();
      const auto start = Clock::now();
      int calls = 0;
      for (; Clock::now() - start < std::chrono::milliseconds(1); ++calls) run();
      if (const auto time = (Clock::now() - start) / std::max(calls, 1); time < best_time) {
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

void add_peer(const Entry& entry, const Peer& peer, int threads,
              const std::shared_ptr<Choice>& choice) {
  add(entry, [&peer, threads, choice](benchmark::State& state, const Workload& workload) {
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

// The best backend of an older instruction set, which the default should beat: avx2, and not avx3,
// for avx3_fp16.
Backend previous_backend() {
  const auto family = [](const Backend& of) { return of.name().substr(0, of.name().find('_')); };
  const auto is_alike = [&](const Backend& each) {
    return family(each) == family(measured_backend());
  };
  const auto first = std::find_if(backends().begin(), backends().end(), is_alike);
  return first == backends().begin() ? *first : first[-1];
}

void add_beside_peers(const Case& each, std::string_view pass, int threads, int rounds) {
  std::vector<std::function<void()>> turns{[&] {
    add_ours({each, "exactops", pass}, measured_backend(), threads);
  }};
  if (pass == "all")
    turns.emplace_back([&] { add_ours({each, "serial", pass}, measured_backend(), 1); });
  if (pass == "one") {
    turns.emplace_back([&] { add_ours({each, "previous", pass}, previous_backend(), 1); });
  }
  for (const Peer& peer : peers()) {
    if (pass == "all" && peer.set_threads == nullptr) continue;
    turns.emplace_back([&, choice = std::make_shared<Choice>()] {
      add_peer({each, peer.name, pass}, peer, threads, choice);
    });
  }
  // Shuffled, since a turn is slower after one that filled the cache with other lines.
  std::minstd_rand order;
  for (int round = 0; round < rounds; ++round) {
    std::shuffle(turns.begin(), turns.end(), order);
    for (const auto& add_turn : turns) add_turn();
  }
}

bool is_held_to_peers(const Case& each) {
  return !each.name.starts_with("special/") && !each.name.starts_with("scaling/");
}

void add_without_peers(const Case& each, int rounds) {
  for (int round = 0; round < rounds; ++round) {
    add_ours({each, "exactops"}, measured_backend(), 1);
    if (each.name.starts_with("special/")) add_ours({each, "scalar"}, backend("scalar"), 1);
  }
}

void add_suite(const std::vector<Case>& cases, int rounds) {
  for (const Case& each : cases) {
    if (is_held_to_peers(each)) {
      add_beside_peers(each, "one", 1, rounds);
    } else {
      add_without_peers(each, rounds);
    }
  }
  // Last, since idle threads spin. The count is explicit because a peer changes OpenMP's default.
  const auto threads = static_cast<int>(std::thread::hardware_concurrency());
  for (const Case& each : cases) {
    if (is_held_to_peers(each) && !each.name.starts_with("scan/") &&
        !each.name.starts_with("rows/"))
      add_beside_peers(each, "all", threads, rounds);
  }
}

void add_backends(const std::vector<Case>& cases) {
  for (const Case& each : cases) {
    for (const Backend& backend : backends()) {
      add_ours({each, backend.name(), "one", seconds_alone}, backend, 1);
    }
  }
}

void print_help() {
  fmt::print(
      "exactops_bench [--suite=ROUNDS] [OPTION...]\n\n"
      "Without --suite, it times every operator and dtype on every backend, with data in L1.\n\n"
      "--suite=ROUNDS times the whole suite instead: several sizes, broadcasts, layouts and\n"
      "special values. It runs on the fastest backend, or the one that EXACTOPS_BENCH_BACKEND\n"
      "names, beside the other libraries that were found when this was built. They take turns\n"
      "within each case, ROUNDS times over. The largest cases need several GB of memory.\n"
      "tools/bench.sh runs the suite and prints its tables.\n\n"
      "Example:\n  exactops_bench --benchmark_filter=atan-grad/float16\n\n");
  benchmark::PrintDefaultHelp();
}

int run(int argc, char** argv) {
  benchmark::Initialize(&argc, argv, print_help);
  constexpr std::string_view flag = "--suite=";
  const std::string_view argument = argc == 2 ? argv[1] : "";
  const int rounds =
      argument.starts_with(flag) ? parse_number<int>(argument.substr(flag.size())).value_or(0) : 0;
  if (rounds < 1 && benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;

  const std::vector<Case> cases = rounds > 0 ? suite_cases() : path_cases();
  if (rounds > 0) {
    add_suite(cases, rounds);
  } else {
    add_backends(cases);
  }
  benchmark::AddCustomContext("backend", std::string(measured_backend().name()));
  benchmark::AddCustomContext("previous", std::string(previous_backend().name()));
  for (const Peer& peer : peers()) {
    if (peer.computes_result) benchmark::AddCustomContext(peer.name, peer.version);
  }
  return benchmark::RunSpecifiedBenchmarks() > 0 ? 0 : 2;
}

}  // namespace
}  // namespace exactops::bench

int main(int argc, char** argv) { return exactops::bench::run(argc, argv); }

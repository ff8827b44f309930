// Kernels that decline cases, crash, hang, stay broken, or touch memory that is not theirs.
#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <memory>
#include <mutex>
#include <stdexcept>
#include <thread>

#ifdef __linux__
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>
#endif

#include <gtest/gtest.h>

#include "mutants/kernels.hpp"
#include "sound_kernel.hpp"
#include "support/refusal.hpp"
#include "wording.hpp"

namespace exactops::testing {
namespace {

using verify::Operator;
using verify::SweepCase;
using verify::SweepOptions;
using verify::SweepReport;

TEST(Declining, CountsByReasonAndClaimsOnlyWhatRan) {
  std::int64_t declined = 0;
  const SweepReport report = sweep_inv([&](const SweepCase& given) {
    const std::size_t rank = given.output.shape().size();
    declined += rank != 1 ? 1 : 0;
    if (rank != 1) throw verify::Unsupported("rank " + std::to_string(rank) + " is not a vector");
    sound_kernel(given);
  });
  EXPECT_TRUE(report.passed);
  EXPECT_EQ(report.skipped, declined);
  expect_says(report.text, {std::to_string(declined) + " cases: rank ", "shapes rank 1, with"});
}

TEST(Declining, EveryResultIsNoPass) {
  for (const std::int64_t least : {0, 1}) {
    const SweepReport report = sweep_inv([&](const SweepCase& given) {
      if (given.output.element_count() >= least) throw verify::Unsupported("no device");
    });
    EXPECT_FALSE(report.passed);
    expect_says(report.text, {"no result was checked", "no device"});
  }
}

TEST(MaxFailures, StopsTheSweepAndSaysSo) {
  const auto does_nothing = [](const SweepCase&) {};
  const SweepReport report = sweep_inv(does_nothing, {.max_failures = 3});
  EXPECT_EQ(report.failures.size(), 3U);
  expect_says(report.text, {"stopped at 3 failures", "did not run"});
  expect_refusal([&] { sweep_inv(does_nothing, {.max_failures = 0}); }, {"max_failures"});
  expect_refusal([&] { sweep_inv(does_nothing, {.timeout = 0}); }, {"timeout"});
}

// As a CUDA context: once a call has faulted, every later call fails.
struct StickyDevice {
  void operator()(const SweepCase& given) {
    if (is_broken) throw std::runtime_error("the device is in an error state");
    is_broken = given.output.shape() == Shape{513};
    if (is_broken) throw std::runtime_error("illegal address");
    sound_kernel(given);
  }
  bool is_broken = false;
};

TEST(StickyErrors, BlameTheFirstCaseAndStop) {
  const SweepReport report = sweep_inv(StickyDevice());
  ASSERT_EQ(report.failures.size(), 1U) << report.text;
  EXPECT_EQ(report.failures[0].report.elements, 513);
  expect_says(report.text, {"illegal address", "which had passed", "did not run"});
}

TEST(FreedMemory, HoldsNoAnswerOfAnEarlierCall) {
  bool writes = true;
  const auto kernel = [&](const SweepCase& given) {
    const auto bytes = static_cast<std::size_t>(given.output.byte_count());
    // An allocator keeps its own data at the start of a free block.
    constexpr std::size_t header = 32;
    const std::unique_ptr<volatile std::byte[]> scratch(new volatile std::byte[bytes]);
    sound_kernel(given);
    auto* const out = static_cast<std::byte*>(given.output.data());
    for (std::size_t i = header; i < bytes; ++i) {
      if (writes) scratch[i] = out[i];
      out[i] = scratch[i];
    }
  };
  const SweepOptions one_case{.ids = {"inv.float32.64.contiguous.hard0"}};
  EXPECT_TRUE(verify::sweep({Operator::inv}, kernel, one_case).passed);
  writes = false;
  EXPECT_FALSE(verify::sweep({Operator::inv}, kernel, one_case).passed);
}

#ifdef __linux__

// True if the system can drop a page, and then tells whether it has been read. Some emulators and
// sandboxes cannot.
bool system_shows_reads(bool is_shared) {
  const auto size = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  void* const page = mmap(nullptr, size, PROT_READ | PROT_WRITE,
                          (is_shared ? MAP_SHARED : MAP_PRIVATE) | MAP_ANONYMOUS, -1, 0);
  const auto is_resident = [&] {
    unsigned char state = 1;
    mincore(page, size, &state);
    return (state & 1) != 0;
  };
  std::memset(page, 1, size);
  madvise(page, size, is_shared ? MADV_REMOVE : MADV_DONTNEED);
  const bool shows = !is_resident() && *static_cast<volatile char*>(page) == 0 && is_resident();
  munmap(page, size);
  return shows;
}

// An emulator shows its host's system calls, and a sandbox may show none.
bool system_shows_system_calls() {
  long number = -1;
  std::ifstream("/proc/thread-self/syscall") >> number;
  return number == SYS_read;
}

TEST(StickyErrors, RestartAnIsolatedKernel) {
  const SweepReport report = sweep_inv(StickyDevice(), {.isolate = true});
  ASSERT_FALSE(report.failures.empty());
  for (const verify::SweepFailure& failure : report.failures)
    EXPECT_EQ(failure.report.elements, 513) << failure.id;
  expect_says(report.text, {"restarted"});
  expect_silent_on(report.text, {"did not run"});
}

TEST(Isolation, GoesOnAfterACrashAndShrinksIt) {
  const auto kernel = [](const SweepCase& given) {
    if (given.output.element_count() > 600) std::raise(SIGSEGV);
    sound_kernel(given);
  };
  const SweepReport report = sweep_inv(kernel, {.ranks = {1}, .isolate = true});
  EXPECT_EQ(report.causes, Names{"crash"});
  EXPECT_EQ(report.failures.at(0).report.causes, Names{"crash"});
  expect_says(report.text,
              {"SIGSEGV", "passes with 600 elements, fails with 601", ".isolate = true"});
  EXPECT_EQ(waitpid(-1, nullptr, WNOHANG), -1) << "a child is left";
}

TEST(Isolation, TellsAnExitFromAHang) {
  const auto kernel = [](const SweepCase& given) {
    if (given.output.element_count() == 0) std::_Exit(3);
    while (given.output.shape().size() == 2) std::this_thread::sleep_for(std::chrono::hours(1));
    sound_kernel(given);
  };
  const SweepReport report =
      verify::sweep({Operator::inv}, kernel,
                    {.ids = {"inv.float32.0.contiguous.hard0", "inv.float32.2x2.contiguous.hard0",
                             "inv.float32.5.contiguous.hard0"},
                     .timeout = 2});
  EXPECT_EQ(report.causes, (Names{"crash", "timeout"}));
  EXPECT_EQ(report.failures.size(), 2U);
  expect_says(report.text, {"exit status 3", "did not return within 2 s"});
  EXPECT_EQ(waitpid(-1, nullptr, WNOHANG), -1) << "a child is left";
}

TEST(Isolation, GivesTheSameFindingsInEveryLayout) {
  const auto kernel = [](const SweepCase& given) { run_kernel(given, {{"stores-whole-blocks"}}); };
  SweepOptions options{.shapes = {{{5, 7}}}, .layouts = {"all"}};
  const SweepReport plain = sweep_inv(kernel, options);
  options.isolate = true;
  const SweepReport isolated = sweep_inv(kernel, options);
  EXPECT_FALSE(plain.passed);
  EXPECT_EQ(isolated.failures.size(), plain.failures.size());
  EXPECT_TRUE(sweep_inv(sound_kernel, options).passed);
  if (!system_shows_reads(true)) GTEST_SKIP() << "this system does not show reads of pages";
  EXPECT_EQ(isolated.causes, plain.causes);
}

// A pool of one thread, which sleeps until it is given a case.
class Worker {
 public:
  Worker() { run(nullptr); }
  ~Worker() {
    is_stopping_ = true;
    run(nullptr);
    thread_.join();
  }

  void run(const SweepCase* given) {
    std::unique_lock lock(mutex_);
    work_ = given;
    has_work_ = true;
    wake_worker_.notify_one();
    wake_caller_.wait(lock, [&] { return !has_work_; });
  }

 private:
  void serve() {
    std::unique_lock lock(mutex_);
    do {
      wake_worker_.wait(lock, [&] { return has_work_; });
      if (work_ != nullptr) sound_kernel(*work_);
      has_work_ = false;
      wake_caller_.notify_one();
    } while (!is_stopping_);
  }

  std::mutex mutex_;
  std::condition_variable wake_worker_;
  std::condition_variable wake_caller_;
  const SweepCase* work_ = nullptr;
  bool has_work_ = false;
  bool is_stopping_ = false;
  std::thread thread_{[this] { serve(); }};
};

TEST(Isolation, TellsAWaitForAThreadOfTheParentFromADeadlock) {
  if (!system_shows_system_calls()) GTEST_SKIP() << "this system does not show what threads do";
  Worker worker;
  const auto sweep = [](const auto& kernel, std::optional<double> timeout) {
    return verify::sweep(
        {Operator::inv}, kernel,
        {.ids = {"inv.float32.5.contiguous.hard0"}, .isolate = true, .timeout = timeout});
  };
  const auto uses_the_worker = [&](const SweepCase& given) { worker.run(&given); };
  for (const std::optional<double> timeout : {std::optional<double>(), std::optional(0.3)})
    expect_refusal([&] { sweep(uses_the_worker, timeout); }, {"started before the sweep"});
  const auto deadlocks = [](const SweepCase&) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable().wait(lock, [] { return false; });
  };
  EXPECT_EQ(sweep(deadlocks, 0.7).causes, Names{"timeout"});
}

TEST(Isolation, NamesTheSignalThoughSigchldIsIgnored) {
  const auto previous = std::signal(SIGCHLD, SIG_IGN);
  const SweepReport report = sweep_inv([](const SweepCase&) { std::raise(SIGSEGV); },
                                       {.max_failures = 1, .isolate = true});
  EXPECT_EQ(std::signal(SIGCHLD, previous), SIG_IGN);
  expect_says(report.text, {"SIGSEGV"});
}

TEST(Fences, ShowAReadThatChangesNoResult) {
  for (const bool isolate : {false, true}) {
    if (!system_shows_reads(isolate)) GTEST_SKIP() << "this system does not show reads of pages";
    for (const bool reads_behind : {false, true}) {
      const auto kernel = [&](const SweepCase& given) {
        const auto* const x = static_cast<const volatile float*>(given.inputs[0].data());
        const std::int64_t count = given.output.element_count();
        if (count % 8 != 0) static_cast<void>(x[reads_behind ? count : -1] + 0);
        sound_kernel(given);
      };
      const SweepReport report = sweep_inv(kernel, {.layouts = {"fenced"}, .isolate = isolate});
      EXPECT_EQ(report.causes, Names{"out-of-bounds-read"});
      expect_says(report.text, {reads_behind ? "past the end of x" : "before the start of x"});
    }
  }
}

// As many runtimes do, it installs a handler that passes each signal on to the one before it.
void install_chaining_handler() {
  static struct sigaction previous;
  struct sigaction action {};
  action.sa_flags = SA_SIGINFO;
  action.sa_sigaction = [](int signal, siginfo_t* info, void* context) {
    previous.sa_sigaction(signal, info, context);
  };
  sigaction(SIGTRAP, &action, &previous);
}

TEST(SignalsDeathTest, EndTheProcessThoughAHandlerChainsToOurs) {
  const auto crash_after_two_sweeps = [](bool is_inside_the_second) {
    // A cycle of handlers then fails the test, where it would hang.
    alarm(20);
    const SweepOptions one_case{.ids = {"inv.float32.5.contiguous.hard0"}};
    const auto installs = [](const SweepCase& given) {
      install_chaining_handler();
      sound_kernel(given);
    };
    const auto second = [&](const SweepCase& given) {
      if (is_inside_the_second) std::raise(SIGTRAP);
      sound_kernel(given);
    };
    verify::sweep({Operator::inv}, installs, one_case);
    verify::sweep({Operator::inv}, second, one_case);
    std::raise(SIGTRAP);
  };
  EXPECT_EXIT(crash_after_two_sweeps(true), ::testing::KilledBySignal(SIGTRAP), "in the case");
  EXPECT_EXIT(crash_after_two_sweeps(false), ::testing::KilledBySignal(SIGTRAP), "");
}

TEST(SignalsDeathTest, NameTheRunningCase) {
  const auto raising = [](int signal) {
    return [signal](const SweepCase& given) {
      if (given.output.shape() == Shape{33}) std::raise(signal);
    };
  };
  EXPECT_DEATH(sweep_inv(raising(SIGABRT)), "crashed in the case inv.float32.33.contiguous");
  // A shell that runs the tests in the background has Ctrl-C ignored.
  const auto interrupted = [&] {
    std::signal(SIGINT, SIG_DFL);
    sweep_inv(raising(SIGINT));
  };
  EXPECT_EXIT(interrupted(), ::testing::KilledBySignal(SIGINT),
              "Interrupted in the case inv.float32.33.contiguous.*unwritten");
}

#endif

}  // namespace
}  // namespace exactops::testing

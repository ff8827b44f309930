// Kernels that decline cases, crash, hang, stay broken, or touch memory that is not theirs.
#include <algorithm>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <stdexcept>
#include <thread>

#ifndef _WIN32
#include <sys/wait.h>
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

#ifdef __linux__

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
  // An emulator may be unable to empty a fence in shared memory.
  if (isolated.json.find("cannot notice") != std::string::npos) GTEST_SKIP() << isolated.text;
  EXPECT_EQ(isolated.causes, plain.causes);
}

TEST(Fences, ShowAReadThatChangesNoResult) {
  for (const bool isolate : {false, true}) {
    for (const bool reads_behind : {false, true}) {
      const auto kernel = [&](const SweepCase& given) {
        const auto* const x = static_cast<const volatile float*>(given.inputs[0].data());
        const std::int64_t count = given.output.element_count();
        if (count % 8 != 0) static_cast<void>(x[reads_behind ? count : -1] + 0);
        sound_kernel(given);
      };
      const SweepReport report = sweep_inv(kernel, {.layouts = {"fenced"}, .isolate = isolate});
      if (report.text.find("cannot notice") != std::string::npos) GTEST_SKIP() << report.text;
      EXPECT_EQ(report.causes, Names{"out-of-bounds-read"});
      expect_says(report.text, {reads_behind ? "past the end of x" : "before the start of x"});
    }
  }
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

// The causes that a sweep finds by calling the kernel again, and what its report may claim.
#include <cstring>
#include <map>
#include <set>
#include <stdexcept>

#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include "mutants/kernels.hpp"
#include "sound_kernel.hpp"
#include "wording.hpp"

namespace exactops::testing {
namespace {

using verify::Operator;
using verify::SweepCase;
using verify::SweepReport;

float* floats_of(const ConstView& view) {
  return static_cast<float*>(const_cast<void*>(view.data()));
}

// The same view, so many elements further on.
View shifted(const ConstView& view, std::int64_t elements) {
  return {floats_of(view) + elements, view.dtype(), view.shape(), view.strides()};
}

TEST(Experiments, AddNoCallToAPassAndFewToAFailure) {
  for (const bool is_faulty : {false, true}) {
    std::int64_t calls = 0;
    const auto kernel = [&](const SweepCase& given) {
      ++calls;
      run_kernel(given, {given.output.element_count() > 600 && is_faulty ? Names{"one-newton-step"}
                                                                         : Names{}});
    };
    const SweepReport report = sweep_inv(kernel);
    EXPECT_EQ(report.passed, !is_faulty);
    const std::int64_t own = std::ssize(
        verify::sweep_ids({Operator::inv}, {.dtypes = {DType::float32}, .max_elements = 5000}));
    EXPECT_LE(calls - own, is_faulty ? std::max<std::int64_t>(own / 4, 40) : 0);
  }
}

TEST(Experiments, FindAResultThatDependsOnTheOutput) {
  const auto scales_the_output_by_zero = [](const SweepCase& given) {
    for (std::int64_t i = 0; i < given.output.element_count(); ++i) {
      floats_of(given.output)[i] =
          0 * floats_of(given.output)[i] + 1 / floats_of(given.inputs[0])[i];
    }
  };
  const SweepReport report = sweep_inv(scales_the_output_by_zero);
  EXPECT_EQ(report.causes, Names{"output-read"}) << report.text;
  expect_silent_on(report.text, {"no known cause"});
}

TEST(Experiments, FindAStrayReadThatShowsInTheResult) {
  const auto mixes_in_the_next_element = [](const SweepCase& given) {
    sound_kernel(given);
    const std::int64_t count = given.output.element_count();
    const Memory output(given.output);
    if (count != 0) output.store(0, output.load(0) ^ (Memory(given.inputs[0]).load(count) & 0xFF0));
  };
  EXPECT_EQ(sweep_inv(mixes_in_the_next_element).causes, Names{"out-of-bounds-read"});
}

TEST(Experiments, TellAnIgnoredOffsetFromAnAddressThatIsAlignedDown) {
  for (const std::uintptr_t alignment : {32U, 512U}) {
    const auto kernel = [&](const SweepCase& given) {
      const auto excess = reinterpret_cast<std::uintptr_t>(given.inputs[0].data()) % alignment;
      exactops::inv(shifted(given.inputs[0], -static_cast<std::int64_t>(excess / sizeof(float))),
                    given.output);
    };
    const SweepReport report = sweep_inv(kernel, {.layouts = {"contiguous", "offset"}});
    EXPECT_EQ(report.causes, Names{alignment == 32 ? "misplaced" : "ignored-offset"})
        << report.text;
  }
}

TEST(Experiments, GiveTheTrueDistanceOfAFarRead) {
  const SweepReport report = sweep_inv(
      [](const SweepCase& given) { exactops::inv(shifted(given.inputs[0], 16384), given.output); },
      {.shapes = {{{4000}}}});
  EXPECT_EQ(report.causes, Names{"misplaced"});
  expect_says(report.text, {"16,384 elements later"});
}

TEST(Experiments, TakeAnIgnoredOutputStrideForOneBug) {
  const auto kernel = [](const SweepCase& given) {
    run_kernel(given, {{"takes-its-output-as-dense"}});
  };
  const SweepReport report = sweep_inv(kernel, {.layouts = {"strided", "padded"}});
  EXPECT_EQ(report.causes, Names{"wrong-strides"}) << report.text;
  expect_says(report.text, {"The output was written as if it were dense"});
}

TEST(Experiments, TakeNoVaryingNanPayloadForARace) {
  std::uint32_t calls = 0;
  const SweepReport report =
      verify::sweep({Operator::inv},
                    [&](const SweepCase& given) {
                      sound_kernel(given);
                      auto* const bits = static_cast<std::uint32_t*>(given.output.data());
                      const std::int64_t count = given.output.element_count();
                      std::replace(bits, bits + count, 0x7FC00000U, 0x7FC00000U + ++calls);
                      std::replace(bits, bits + count, 0x80000000U, 0U);
                    },
                    {.dtypes = {DType::float32}, .max_elements = 5000});
  EXPECT_EQ(report.causes, Names{"lost-zero-sign"}) << report.text;
}

TEST(Experiments, FindARace) {
  for (const std::uint64_t one_in : {2U, 20U}) {
    std::uint64_t chance = 1;
    const auto kernel = [&](const SweepCase& given) {
      chance = chance * 6364136223846793005 + 1442695040888963407;
      run_kernel(given, {(chance >> 33) % one_in == 0 ? Names{"skips-the-last-element"} : Names{}});
    };
    const SweepReport report = sweep_inv(kernel);
    EXPECT_EQ(report.causes, Names{"nondeterministic"}) << report.text;
    expect_says(report.text, {"may well pass"});
  }
}

// The plan is the input's strides, and its key is the shape alone.
TEST(Experiments, FindAPlanThatIsCachedUnderTooShortAKey) {
  for (const bool keeps_only_the_last : {false, true}) {
    std::map<std::vector<std::int64_t>, Strides> plans;
    const auto kernel = [&](const SweepCase& given) {
      const ConstView& b = given.inputs[1];
      const std::vector key(given.output.shape().begin(), given.output.shape().end());
      if (keeps_only_the_last && !plans.contains(key)) plans.clear();
      Strides own = given.output.shape();
      for (std::size_t back = 1; back <= own.size(); ++back) {
        const bool is_broadcast =
            back > b.shape().size() || b.shape()[b.shape().size() - back] == 1;
        own[own.size() - back] = is_broadcast ? 0 : b.strides()[b.shape().size() - back];
      }
      const Strides& planned = plans.try_emplace(key, own).first->second;
      exactops::mul(given.inputs[0], ConstView(b.data(), b.dtype(), given.output.shape(), planned),
                    given.output);
    };
    const SweepReport report = verify::sweep(
        {Operator::mul}, kernel, {.dtypes = {DType::float32}, .ranks = {2}, .max_elements = 600});
    EXPECT_EQ(report.causes, Names{"depends-on-earlier-calls"}) << report.text;
  }
}

TEST(Experiments, FindAnAutotunerThatRerunsInPlace) {
  std::set<std::int64_t> tuned;
  const auto kernel = [&](const SweepCase& given) {
    if (tuned.insert(given.output.element_count()).second) sound_kernel(given);
    sound_kernel(given);
  };
  const SweepReport report = sweep_inv(kernel, {.layouts = {"in-place"}});
  EXPECT_EQ(report.causes, Names{"depends-on-earlier-calls"}) << report.text;
  expect_says(report.text, {"autotuner"});
}

TEST(Findings, GroupExceptionsByMessageAndKeepEachOnce) {
  const std::string log(20000, 'x');
  const auto kernel = [&](const SweepCase& given) {
    const std::int64_t count = given.output.element_count();
    if (count == 513) throw std::runtime_error("device fault");
    if (count % 2 == 1)
      throw std::runtime_error("cannot compile for " + std::to_string(count) + " " + log);
    sound_kernel(given);
  };
  const SweepReport report = sweep_inv(kernel);
  EXPECT_EQ(nlohmann::json::parse(report.json)["findings"].size(), 2U);
  expect_says(report.text, {"device fault", "cannot compile for 1 "});
  EXPECT_EQ(report.json.find(log), report.json.rfind(log));
  EXPECT_NE(report.json.find(log), std::string::npos);
}

TEST(Findings, OfferOnlyWhatMakesEveryCasePass) {
  const auto kernel_with = [](Names bugs) {
    return [bugs = std::move(bugs)](const SweepCase& given) {
      run_kernel(given, {given.output.element_count() > 600 ? bugs : Names{bugs[0]}});
    };
  };
  expect_says(sweep_inv(kernel_with({"flush-subnormals"})).text,
              {R"(with .allow = {"flush-subnormals"})"});
  EXPECT_TRUE(sweep_inv(kernel_with({"flush-subnormals"}), {.allow = {"flush-subnormals"}}).passed);
  const SweepReport both = sweep_inv(kernel_with({"flush-subnormals", "skips-the-last-element"}));
  expect_silent_on(both.text, {"allow", "all up to"});
}

TEST(Findings, NameTheCauseInTheFirstLineAndKeepTheRuleInTheRerunLine) {
  const auto kernel = [](const SweepCase& given) {
    run_kernel(given, {{"skips-the-last-element"}});
  };
  const SweepReport report = sweep_inv(kernel, {.accept = "ulp:2", .allow = {"flush-subnormals"}});
  expect_says(report.text.substr(0, report.text.find('\n')), {"FAILED", "unwritten"});
  expect_says(report.text, {R"(.accept = "ulp:2", .allow = {"flush-subnormals"}, .ids = {"inv.)"});
  expect_silent_on(report.text, {"layouts", "ULP"});
  EXPECT_LE(std::count(report.text.begin(), report.text.end(), '\n'), 24);
}

}  // namespace
}  // namespace exactops::testing

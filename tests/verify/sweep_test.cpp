// What a sweep gives its kernel, and what it says afterwards. The mutants are in mutants/.
#include <algorithm>
#include <map>
#include <set>
#include <stdexcept>

#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include <exactops/exactops.hpp>
#include <exactops/verify/sweep.hpp>

#include "mutants/kernels.hpp"
#include "sound_kernel.hpp"
#include "support/refusal.hpp"
#include "support/tensors.hpp"
#include "verify/cases/case_spec.hpp"
#include "verify/operators/operations.hpp"
#include "wording.hpp"

namespace exactops::testing {
namespace {

using verify::CaseSpec;
using verify::Operation;
using verify::Operator;
using verify::sweep;
using verify::SweepCase;
using verify::SweepOptions;
using verify::SweepReport;

auto kernel_with(Build build) {
  return [build = std::move(build)](const SweepCase& given) { run_kernel(given, build); };
}

std::vector<CaseSpec> specs_of(const Operation& operation, const SweepOptions& options) {
  std::vector<CaseSpec> specs;
  for (const std::string& id : verify::sweep_ids(operation, options))
    specs.push_back(verify::parse_case_id(id));
  return specs;
}

// The inputs' bytes, with their guards.
std::string bytes_of(const SweepCase& given) {
  std::string bytes;
  for (const auto buffer : given.input_buffers)
    bytes.append(reinterpret_cast<const char*>(buffer.data()), buffer.size());
  return bytes;
}

TEST(Sweep, PassesTheLibraryInEveryLayout) {
  for (const verify::OperatorInfo& info : verify::all_operators()) {
    const SweepReport report =
        sweep({info.op, {}, 1}, sound_kernel, {.shapes = {{{3, 5, 7}}}, .layouts = {"all"}});
    EXPECT_TRUE(report.passed) << report.text;
    EXPECT_TRUE(report.failures.empty() && report.causes.empty());
  }
}

TEST(Sweep, HasSizesAroundEveryPowerOfTwoAndEveryRank) {
  std::set<std::int64_t> sizes;
  std::set<std::size_t> ranks;
  for (const CaseSpec& spec : specs_of({Operator::inv}, {.dtypes = {DType::float32}})) {
    ranks.insert(spec.shapes[0].size());
    if (spec.shapes[0].size() == 1) sizes.insert(spec.shapes[0][0]);
  }
  for (std::int64_t power = 1; power <= 1 << 16; power *= 2) {
    EXPECT_TRUE(sizes.contains(power - 1) && sizes.contains(power) && sizes.contains(power + 1))
        << power;
  }
  EXPECT_EQ(ranks, (std::set<std::size_t>{0, 1, 2, 3, 4, 5, 6, 7, 8}));
}

TEST(Sweep, HasEveryPatternOfBroadcastUpToRank4) {
  std::map<std::size_t, std::set<std::string>> patterns;
  for (const CaseSpec& spec : specs_of({Operator::mul}, {.dtypes = {DType::int8}})) {
    const Shape result = spec.result_type().shape;
    std::string pattern;
    for (std::size_t back = 1; back <= result.size(); ++back) {
      const auto is_one = [&](const Shape& shape) {
        return back > shape.size() || shape[shape.size() - back] == 1;
      };
      pattern += result[result.size() - back] < 2 ? '?'
                 : is_one(spec.shapes.front())    ? 'a'
                 : is_one(spec.shapes.back())     ? 'b'
                                                  : '=';
    }
    if (pattern.find('?') == std::string::npos) patterns[result.size()].insert(pattern);
  }
  EXPECT_EQ(
      (std::array{patterns[1].size(), patterns[2].size(), patterns[3].size(), patterns[4].size()}),
      (std::array<std::size_t, 4>{3, 9, 27, 81}));
}

TEST(Sweep, CoversSmallSpacesWholeAndSaysSo) {
  const auto expect_whole = [](Operator op, DType dtype, const std::string& phrase) {
    std::vector<bool> seen(1 << 16);
    const auto kernel = [&](const SweepCase& given) {
      sound_kernel(given);
      if (given.inputs.front().shape() != given.inputs.back().shape()) return;
      for (std::int64_t i = 0, count = given.output.element_count(); i < count; ++i) {
        const std::uint64_t first = Memory(given.inputs[0]).load(i);
        seen[static_cast<std::size_t>(
            op == Operator::inv ? first : first << 8 | Memory(given.inputs[1]).load(i))] = true;
      }
    };
    const SweepReport report = sweep({op}, kernel, {.dtypes = {dtype}});
    EXPECT_EQ(std::count(seen.begin(), seen.end(), true), 1 << 16);
    expect_says(report.text, {phrase, "proof", "left out the layouts offset, padded"});
  };
  expect_whole(Operator::inv, DType::bfloat16, "all 65,536 inputs of bfloat16");
  expect_whole(Operator::mul, DType::uint8, "all 65,536 pairs of uint8");
  expect_silent_on(
      sweep({Operator::inv}, sound_kernel, {.dtypes = {DType::float16}, .shapes = {{{99}}}}).text,
      {"proof"});
}

TEST(Sweep, GivesAScalarEveryEdge) {
  std::set<std::uint64_t> scalars;
  const auto kernel = [&](const SweepCase& given) {
    scalars.insert(Memory(given.inputs[1]).load(0));
    sound_kernel(given);
  };
  sweep({Operator::mul}, kernel,
        {.dtypes = {{DType::float16, DType::float32}}, .shapes = {{{200}, {}}}});
  EXPECT_GE(scalars.size(), 60U);
  for (const std::uint64_t edge : {0U, 0x80000000U, 1U, 0x7F7FFFFFU, 0xFF800000U, 0x7FC00000U}) {
    EXPECT_TRUE(scalars.contains(edge)) << edge;
  }
}

TEST(Sweep, NoRuleForgivesAnUnwrittenElement) {
  for (const char* tolerance : {"exact", "ulp:18446744073709551615", "close:1e300,1e300",
                                "ascend950", "cann-relative", "cann-mixed"}) {
    const SweepReport report = sweep({Operator::inv}, kernel_with({{"skips-the-last-element"}}),
                                     {.shapes = {{{1}}, {{1000}}},
                                      .accept = tolerance,
                                      .allow = {"flush-subnormals", "saturating-cast"},
                                      .effort = "smoke"});
    EXPECT_EQ(std::ssize(report.failures), report.cases) << tolerance;
  }
}

TEST(Sweep, WorksThroughCopiesOfTheWholeBuffers) {
  const auto on_device = [](const SweepCase& given) {
    std::vector<std::vector<std::byte>> device;
    const auto upload = [&](const ConstView& view, std::span<std::byte> buffer) {
      std::byte* const copy = device.emplace_back(buffer.begin(), buffer.end()).data();
      return View(copy + (static_cast<const std::byte*>(view.data()) - buffer.data()), view.dtype(),
                  view.shape(), view.strides());
    };
    const View x = upload(given.inputs[0], given.input_buffers[0]);
    exactops::inv(x, upload(given.output, given.output_buffer));
    std::copy(device[1].begin(), device[1].end(), given.output_buffer.begin());
  };
  const SweepReport report = sweep({Operator::inv}, on_device,
                                   {.dtypes = {DType::float32},
                                    .shapes = {{{5, 7}}},
                                    .layouts = {"offset", "padded", "reversed", "expanded"}});
  EXPECT_TRUE(report.passed) << report.text;
}

TEST(Sweep, SaysWhereAStrayWriteWent) {
  const auto expect_found = [](const std::string& layout, std::ptrdiff_t byte, bool in_input,
                               const std::string& cause, const std::string& phrase) {
    const auto kernel = [&](const SweepCase& given) {
      sound_kernel(given);
      static_cast<std::byte*>(const_cast<void*>(
          (in_input ? given.inputs[0] : given.output).data()))[byte] ^= std::byte{1};
    };
    const SweepReport report =
        sweep({Operator::inv}, kernel, {.ids = {"inv.float32.10." + layout + ".hard0"}});
    EXPECT_EQ(report.causes, Names{cause}) << report.text;
    expect_says(report.text, {phrase});
  };
  expect_found("contiguous", 40, false, "out-of-bounds-write", "1 byte past its end");
  expect_found("contiguous", -3, false, "out-of-bounds-write",
               "1 byte before its start, as far as 3 back");
  expect_found("strided", 5, false, "out-of-bounds-write",
               "1 byte between its elements, from byte 5");
  expect_found("contiguous", 41, true, "out-of-bounds-write", "Around x");
  expect_found("contiguous", 13, true, "input-modified",
               "1 element of x, from element 3 (byte 12)");
}

TEST(Sweep, ShrinksTheSmallestFailure) {
  const auto kernel = [](const SweepCase& given) {
    run_kernel(given,
               {given.output.element_count() > 600 ? Names{"skips-the-last-element"} : Names{}});
  };
  const SweepReport report =
      sweep({Operator::inv}, kernel, {.dtypes = {DType::int32}, .max_elements = 20000});
  expect_says(report.text,
              {"passes with 600 elements, fails with 601", "inv.int32.601.contiguous.hard0"});
  EXPECT_EQ(report.causes, Names{"unwritten"});
  EXPECT_TRUE(std::is_sorted(
      report.failures.begin(), report.failures.end(),
      [](const auto& a, const auto& b) { return a.report.elements < b.report.elements; }));
  const SweepReport again = sweep({Operator::inv}, kernel, {.ids = {report.failures[0].id}});
  ASSERT_EQ(again.cases, 1);
  EXPECT_EQ(again.failures.at(0).report.text, report.failures[0].report.text);
}

TEST(Sweep, ClaimsNoBoundaryForAFaultOnValues) {
  const SweepReport report = sweep({Operator::inv}, kernel_with({{"integer-through-float"}}),
                                   {.dtypes = {DType::int32}, .max_elements = 20000});
  expect_says(report.text, {"on other values"});
  expect_silent_on(report.text, {"fails with", "all up to"});
}

TEST(Sweep, SaysHowCloseAnApproximateKernelIs) {
  const auto kernel = [](const SweepCase& given) {
    sound_kernel(given);
    auto* const bits = static_cast<std::uint16_t*>(given.output.data());
    for (std::int64_t i = 0; i < given.output.element_count(); ++i) bits[i] ^= 2;
  };
  const SweepReport report =
      sweep({Operator::inv}, kernel, {.dtypes = {DType::float16}, .shapes = {{{999}}}});
  expect_says(report.text, {"no known cause", R"(.accept = "ulp:2", .data = "finite")"});
}

TEST(Sweep, GroupsFailuresByDtypeAndLayout) {
  const auto kernel = [](const SweepCase& given) {
    run_kernel(given, {given.output.dtype() == DType::float16 ? Names{"takes-its-input-as-dense"}
                                                              : Names{}});
  };
  const SweepReport report = sweep({Operator::atan_grad}, kernel,
                                   {.shapes = {{{9, 20}}}, .layouts = {"contiguous", "padded"}});
  EXPECT_EQ(report.causes, Names{"wrong-strides"});
  expect_says(report.text,
              {"fail: float16; pass: bfloat16, float32", "fail: padded; pass: contiguous"});
}

TEST(Sweep, AnIdRebuildsItsCase) {
  for (const Operation& operation :
       {Operation{Operator::mul}, Operation{Operator::interleaved_mrope},
        Operation{Operator::eye_diagonal, {}, -2}}) {
    std::map<std::string, std::string> first;
    const SweepOptions options{
        .dtypes = {DType::int16}, .shapes = {{{3, 4, 9}}}, .layouts = {"all"}, .seed = 5};
    sweep(
        operation, [&](const SweepCase& given) { first[given.id] = bytes_of(given); }, options);
    const Names ids = verify::sweep_ids(operation, options);
    ASSERT_EQ(ids.size(), first.size());
    sweep({operation.op},
          [&](const SweepCase& given) {
            EXPECT_TRUE(first.at(given.id) == bytes_of(given)) << given.id;
            EXPECT_EQ(given.operation.offset, operation.offset);
          },
          {.ids = ids});
  }
}

TEST(Sweep, AnExceptionFailsItsCaseAlone) {
  const auto kernel = [](const SweepCase& given) {
    if (given.output.element_count() == 0) throw std::runtime_error("a grid of \"0\" blocks\n\xFF");
    sound_kernel(given);
  };
  const SweepReport report =
      sweep({Operator::inv}, kernel, {.dtypes = {DType::float32}, .shapes = {{{0}}, {{4}}}});
  ASSERT_EQ(report.failures.size(), 1U);
  expect_says(report.text, {"The kernel threw: a grid of \"0\" blocks"});
  const auto json = nlohmann::json::parse(report.json);
  EXPECT_EQ(json["cases"], report.cases);
  EXPECT_EQ(json["failures"][0]["id"], "inv.float32.0.contiguous.hard0");
  EXPECT_EQ(json["failures"][0]["report"]["passed"], false);
}

TEST(Sweep, WarnsWhereTheGivenSectionsHideAFault) {
  const SweepOptions options{.dtypes = {DType::int8}, .shapes = {{{3, 4, 64}}}};
  const auto swapped = kernel_with({{"swaps-h-and-w"}});
  const SweepReport given = sweep({Operator::interleaved_mrope, {24, 20, 20}}, swapped, options);
  EXPECT_TRUE(given.passed);
  expect_says(given.text, {"h equals w"});
  EXPECT_FALSE(sweep({Operator::interleaved_mrope}, swapped, options).passed);
}

TEST(Sweep, RefusesBadOptionsBeforeAnyCall) {
  const auto refuses = [](Operator op, const SweepOptions& options, const Names& phrases) {
    expect_refusal(
        [&] {
          sweep(
              {op}, [](const SweepCase&) { FAIL(); }, options);
        },
        phrases);
  };
  refuses(Operator::inv, {.dtypes = {DType::int8}}, {"int8"});
  refuses(Operator::inv, {.layouts = {}}, {"selects no case"});
  refuses(Operator::inv, {.layouts = {"paded"}}, {"'paded'", "padded"});
  refuses(Operator::inv, {.shapes = {{{5}}}, .layouts = {"contiguous", "transposed"}},
          {"transposed selects no case"});
  refuses(Operator::eye, {.layouts = {"in-place"}}, {"in-place selects no case"});
  refuses(Operator::mul, {.shapes = {{{2}, {3}}}}, {"[2]", "[3]"});
  refuses(Operator::mul, {.shapes = {{{1 << 20, 1}, {1 << 20}}}},
          {sizeof(void*) == 8 ? "2^33" : "2147483647 bytes"});
  refuses(Operator::mul, {.accept = "cann-mixed"}, {"float64"});
  refuses(Operator::mul, {.allow = {"unwritten"}}, {"cannot be allowed"});
  refuses(Operator::mul, {.ids = {"inv.float32.4.contiguous.hard0"}}, {"not one of mul"});
  refuses(Operator::mul, {.ids = {"mul.float32.4"}}, {"ends before its layout"});
  refuses(Operator::mul, {.ids = {"mul.float32.4.contiguous.all0"}}, {"cannot have that data"});
}

}  // namespace
}  // namespace exactops::testing

// Which cases a sweep has (docs/cases.md).
#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include <gtest/gtest.h>

#include <exactops/exactops.hpp>
#include <exactops/verify/sweep.hpp>

#include "mutants/kernels.hpp"
#include "support/refusal.hpp"
#include "verify/cases/case_data.hpp"
#include "verify/cases/case_list.hpp"
#include "verify/cases/option_notes.hpp"
#include "verify/cases/shrink.hpp"
#include "verify/signature/reference_signature.hpp"
#include "wording.hpp"

namespace exactops::testing {
namespace {

using enum DType;
using verify::CaseSpec;
using verify::Layout;
using verify::Operation;
using verify::Operator;
using verify::SweepCase;
using verify::SweepOptions;
using Specs = std::vector<CaseSpec>;

Specs cases_of(const Operation& operation, const SweepOptions& options) {
  return verify::list_cases(verify::signature_of(operation), options);
}

std::set<std::string> ids_of(const Specs& specs) {
  std::set<std::string> ids;
  for (const CaseSpec& spec : specs) ids.insert(spec.id());
  return ids;
}

template <class Test>
std::ptrdiff_t count_where(const Specs& specs, Test test) {
  return std::count_if(specs.begin(), specs.end(), test);
}

Shape output_of(const CaseSpec& spec) { return spec.result_type().shape; }
std::int64_t elements_of(const CaseSpec& spec) { return output_of(spec).element_count(); }

// A float32 operator that is not one of the library's: the logarithm of the sum of its inputs.
verify::SignaturePtr log_of_sum(std::size_t inputs) {
  const auto function = [](const verify::ReferenceArguments& given) {
    const verify::WipedTensor out = verify::make_wiped(given.outputs[0]);
    for (std::int64_t i = 0; i < out->element_count(); ++i) {
      float sum = 0;
      for (const View& input : given.inputs) sum += static_cast<const float*>(input.data())[i];
      static_cast<float*>(out->data())[i] = std::log(sum);
    }
    return std::vector{out};
  };
  return verify::signature_of_reference(function, {.name = "log_of_sum",
                                                   .inputs = std::vector<verify::Arg>(inputs, "x"),
                                                   .broadcast = true,
                                                   .widen = false});
}

TEST(Cases, AddingAShapeChangesNoOtherCase) {
  const auto expect_subset = [](const Specs& fewer, const Specs& more) {
    const std::set<std::string> before = ids_of(fewer);
    const std::set<std::string> after = ids_of(more);
    EXPECT_LT(before.size(), after.size());
    EXPECT_TRUE(std::includes(after.begin(), after.end(), before.begin(), before.end()));
  };
  for (const Operator op : {Operator::mul, Operator::interleaved_mrope}) {
    for (const char* effort : {"smoke", "standard"}) {
      SweepOptions options{.dtypes = {int8},
                           .shapes = {{{3, 5, 7}}, {{3, 1, 64}}},
                           .layouts = {"all"},
                           .effort = effort};
      const Specs fewer = cases_of({op}, options);
      options.shapes.insert(options.shapes.begin(), {{3, 2, 9}});
      options.dtypes.insert(options.dtypes.begin(), int16);
      expect_subset(fewer, cases_of({op}, options));
    }
  }
}

TEST(Cases, ReleasedIdsKeepTheirMeaning) {
  for (const char* id :
       {"mul.float16+float32.8x1+513.padded-0.hard3.seed7", "inv.float16.65536.contiguous.all0",
        "mul.int8.scalar+275.contiguous.cross12", "eye.int16.5x7.offset-2.reversed.ordinary11",
        "interleaved_mrope.float32.3x5x64.24-20-20.in-place-0.ordinary4"}) {
    const std::string parsed = verify::parse_case_id(id).id();
    EXPECT_EQ(parsed.substr(parsed.find('.')), std::strchr(id, '.'));
  }
  const auto strides_of = [](const std::string& layout_and_data) {
    return verify::parse_case_id("inv.float32.2x3x1x5." + layout_and_data)
        .placement(0)
        .value()
        .strides;
  };
  EXPECT_EQ(strides_of("transposed.hard0"), (Strides{1, 2, 6, 6}));
  EXPECT_EQ(strides_of("transposed.hard11"), (Strides{15, 1, 3, 3}));
  EXPECT_EQ(strides_of("padded-0.hard0"), (Strides{24, 8, 8, 1}));
}

TEST(Cases, EveryOperatorHasManyShapesAndATallOneForEachOctaveOfWidths) {
  for (const verify::OperatorInfo& info : verify::all_operators()) {
    std::set<std::string> irregular;
    std::set<int> octaves;
    for (const CaseSpec& spec : cases_of({info.op}, {.dtypes = {float32}})) {
      const Shape shape = output_of(spec);
      if (shape.size() < 2 || shape.element_count() == 0) continue;
      irregular.insert(bracketed(shape));
      if (shape.element_count() >= 1 << 18) octaves.insert(std::ilogb(shape.back()));
    }
    EXPECT_GE(irregular.size(), 200U) << info.name;
    for (int octave = 1; octave <= 11; ++octave) EXPECT_TRUE(octaves.contains(octave)) << info.name;
  }
}

// Each axis is one of three kinds, and its neighbour is of another: 3 * 2 * 2 patterns.
TEST(Cases, EveryBroadcastOfThreeAxesHasEachAxisLong) {
  std::set<std::string> seen;
  for (const CaseSpec& spec : cases_of({Operator::mul}, {.dtypes = {float32}})) {
    const Shape output = output_of(spec);
    if (output.size() != 3 || std::ranges::min(output) < 2) continue;
    std::string kinds = "===";
    for (std::size_t k = 0; k < spec.shapes.size(); ++k) {
      const Shape& shape = spec.shapes[k];
      for (std::size_t back = 1; back <= 3; ++back) {
        if (back > shape.size() || shape[shape.size() - back] == 1) kinds[3 - back] = "ab"[k];
      }
    }
    if (kinds[0] == kinds[1] || kinds[1] == kinds[2]) continue;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      if (output[axis] > 1024) seen.insert(kinds + std::to_string(axis));
    }
  }
  EXPECT_EQ(seen.size(), 12U * 3U);
}

TEST(Cases, EachTensorGetsEveryOrderOfItsAxes) {
  for (const bool is_given : {false, true}) {
    SweepOptions options{.dtypes = {int8}, .layouts = {"transposed"}};
    if (is_given) options.shapes = {{{2, 3, 4}}, {{5, 4, 3, 2}}};
    std::map<std::pair<std::size_t, std::size_t>, std::set<std::vector<std::ptrdiff_t>>> orders;
    for (const CaseSpec& spec : cases_of({Operator::mul}, options)) {
      const Shape shape = output_of(spec);
      if (!spec.target || spec.broadcasts() || std::count(shape.begin(), shape.end(), 1) != 0)
        continue;
      const Strides strides = spec.placement(*spec.target).value().strides;
      std::vector<std::ptrdiff_t> order;
      for (const std::int64_t stride : strides) {
        order.push_back(std::count_if(strides.begin(), strides.end(),
                                      [&](auto other) { return other > stride; }));
      }
      orders[{*spec.target, shape.size()}].insert(order);
    }
    for (const std::size_t tensor : {std::size_t{0}, std::size_t{1}, std::size_t{2}}) {
      EXPECT_EQ((orders[{tensor, 3}].size()), 5U);
      EXPECT_EQ((orders[{tensor, 4}].size()), 23U);
    }
  }
}

TEST(Cases, AnAxisOfSize1GetsOddStridesButNotWhenContiguous) {
  const auto has_odd_stride = [](const CaseSpec& spec) {
    const auto placement = spec.placement(0);
    return placement && placement->strides[0] != 8 && placement->strides[1] == 1;
  };
  for (const std::string layout : {"contiguous", "offset", "padded", "transposed"}) {
    const Specs specs =
        cases_of({Operator::inv}, {.dtypes = {float32}, .shapes = {{{1, 8}}}, .layouts = {layout}});
    EXPECT_EQ(count_where(specs, has_odd_stride) != 0,
              layout == "padded" || layout == "transposed");
  }
}

TEST(Cases, AnAutotunerThatRerunsInPlaceFails) {
  for (const bool is_given : {false, true}) {
    std::set<std::int64_t> tuned;
    const auto kernel = [&](const SweepCase& given) {
      if (tuned.insert(given.output.element_count()).second)
        exactops::mul(given.inputs[0], given.inputs[1], given.output);
      exactops::mul(given.inputs[0], given.inputs[1], given.output);
    };
    SweepOptions options{.dtypes = {int16},
                         .layouts = {"contiguous", "in-place"},
                         .max_elements = 64,
                         .max_failures = 1};
    if (is_given) options.shapes = {{{5, 7}}};
    EXPECT_FALSE(verify::sweep({Operator::mul}, kernel, options).passed);
  }
}

// That is for a runner that shuffles the cases, or shares them out.
TEST(Cases, SomeInPlaceCasesHaveSizesOfTheirOwn) {
  const Specs specs = cases_of({Operator::inv}, {.dtypes = {float32}, .layouts = {"all"}});
  std::map<std::int64_t, int> uses;
  for (const CaseSpec& spec : specs) ++uses[elements_of(spec)];
  const auto is_alone = [&](const CaseSpec& spec) {
    return spec.layout == Layout::in_place && uses[elements_of(spec)] == 1;
  };
  EXPECT_GE(count_where(specs, is_alone), 16);
}

TEST(Cases, ShapesFollowAnEyesOffset) {
  for (const std::int64_t offset : {65537, -65537, 50'000'000}) {
    for (const char* effort : {"smoke", "standard"}) {
      const Specs specs =
          cases_of({Operator::eye_diagonal, {}, offset},
                   {.dtypes = {int8}, .effort = effort, .ranks = {3}, .multiple_of = 2});
      const auto holds_diagonal = [&](const CaseSpec& spec) {
        return elements_of(spec) != 0 && output_of(spec)[offset > 0 ? 2 : 1] > std::abs(offset);
      };
      EXPECT_NE(count_where(specs, holds_diagonal), 0) << offset << effort;
    }
  }
}

TEST(Cases, RefusesASweepInWhichDoingNothingWouldPass) {
  const auto refuses = [](const Operation& operation, const SweepOptions& options) {
    expect_refusal([&] { cases_of(operation, options); }, {"does nothing would pass"});
  };
  refuses({Operator::eye_diagonal, {}, std::numeric_limits<std::int64_t>::min()},
          {.dtypes = {int8}});
  refuses({Operator::eye_diagonal, {}, 5000}, {.dtypes = {int8}, .max_elements = 5000});
  refuses({Operator::eye_diagonal, {}, 7}, {.shapes = {{{5, 7}}, {{0, 9}}}});
  refuses({Operator::interleaved_mrope, {5, 0, 0}},
          {.shapes = {{{3, 4, 9}}}, .layouts = {"in-place"}});
  // An eye must still write its zeros, and any one case can be run.
  EXPECT_FALSE(cases_of({Operator::eye, {}, 7}, {.shapes = {{{5, 7}}}}).empty());
  EXPECT_EQ(cases_of({Operator::inv}, {.ids = {"inv.float32.0.contiguous.hard0"}}).size(), 1U);
}

TEST(Cases, AllLayoutsMeansThoseThatTheTensorsCanHave) {
  const Names layouts{std::string(verify::all_but_reversed)};
  for (const Specs& specs :
       {cases_of({Operator::eye}, {.shapes = {{{2, 3}}}, .layouts = layouts}),
        cases_of({Operator::mul},
                 {.dtypes = {{float16, bfloat16}}, .shapes = {{{5}}}, .layouts = layouts})}) {
    EXPECT_NE(
        count_where(specs, [](const CaseSpec& spec) { return spec.layout == Layout::strided; }), 0);
    EXPECT_EQ(count_where(specs,
                          [](const CaseSpec& spec) {
                            return spec.layout == Layout::reversed ||
                                   spec.layout == Layout::aliased ||
                                   spec.layout == Layout::far_rows;
                          }),
              0);
  }
}

TEST(Cases, ServeOperatorsOfOneToFourInputs) {
  for (std::size_t inputs = 1; inputs <= 4; ++inputs) {
    const auto signature = log_of_sum(inputs);
    std::set<std::size_t> broadcast;
    std::set<std::size_t> laid_out;
    for (const CaseSpec& spec :
         verify::list_cases(signature, {.layouts = {"contiguous", "padded"}})) {
      EXPECT_EQ(verify::parse_case_id(spec.id(), signature).id(), spec.id());
      for (std::size_t k = 0; k < spec.shapes.size(); ++k) {
        if (spec.shapes[k] != output_of(spec)) broadcast.insert(k);
      }
      if (spec.target) laid_out.insert(*spec.target);
    }
    EXPECT_EQ(broadcast.size(), inputs == 1 ? 0 : inputs);
    EXPECT_EQ(laid_out.size(), inputs + 1);
  }
}

TEST(Effort, SmokeHasAtMost40CasesADtypeOrOneAShape) {
  for (const verify::OperatorInfo& info : verify::all_operators()) {
    const Specs specs =
        cases_of({info.op, {}, 3}, {.dtypes = {float32}, .layouts = {"all"}, .effort = "smoke"});
    EXPECT_LE(specs.size(), 40U);
    std::set<Layout> layouts;
    for (const CaseSpec& spec : specs) layouts.insert(spec.layout);
    EXPECT_GE(layouts.size(), verify::is_eye(info.op) ? 6U : 9U) << info.name;
    EXPECT_EQ(cases_of({info.op}, {.dtypes = {float16, float32},
                                   .shapes = {{{3, 5, 7}}, {{3, 1, 1}}, {{3, 0, 2}}},
                                   .layouts = {"all"},
                                   .effort = "smoke"})
                  .size(),
              6U);
  }
}

TEST(Effort, DeepGoesPast2To31InTheNarrowestDtypeOnly) {
  if (sizeof(void*) < 8) GTEST_SKIP() << "No tensor can be that large.";
  Specs specs = cases_of({Operator::mul}, {.dtypes = {float32, int16}, .effort = "deep"});
  std::erase_if(specs,
                [](const CaseSpec& spec) { return elements_of(spec) <= std::int64_t{1} << 31; });
  EXPECT_EQ(ids_of(specs),
            (std::set<std::string>{"mul.int16.32771x65539.contiguous.ordinary0",
                                   "mul.int16.32771x65539+65539.contiguous.ordinary0"}));
}

TEST(Effort, DeepHasFarRowsOnlyForAKernelThatTakesARowPitch) {
  const auto reaches_2_to_32 = [](const CaseSpec& spec) {
    const auto placement = spec.placement(spec.signature->first_output());
    return placement && output_of(spec).size() == 2 &&
           placement->strides[0] * (output_of(spec)[0] - 1) >= std::int64_t{1} << 32;
  };
  const auto has_far_rows = [&](const std::string& layout, const std::string& effort) {
    const Specs specs = cases_of(
        {Operator::inv},
        {.dtypes = {float16}, .layouts = {layout}, .effort = effort, .max_elements = 9999});
    return count_where(specs, reaches_2_to_32) != 0;
  };
  EXPECT_TRUE(has_far_rows("padded", "deep") && has_far_rows("far", "standard"));
  EXPECT_FALSE(has_far_rows("contiguous", "deep") || has_far_rows("padded", "standard"));
}

// A kernel whose grid ends after so many elements of one axis, counted from the last.
auto kernel_that_stops_at(std::size_t back, std::int64_t limit) {
  return [=](const SweepCase& given) {
    const auto cut = [&](const ConstView& view) {
      Shape shape = view.shape();
      if (back <= shape.size())
        shape[shape.size() - back] = std::min(shape[shape.size() - back], limit);
      return View(const_cast<void*>(view.data()), view.dtype(), shape, view.strides());
    };
    exactops::mul(cut(given.inputs[0]), cut(given.inputs[1]), cut(given.output));
  };
}

// The cases of effort deep whose outputs have more than `size` elements on that axis.
Names deep_ids_beyond(std::size_t back, std::int64_t size) {
  Names ids;
  for (const CaseSpec& spec : cases_of({Operator::mul}, {.dtypes = {int8}, .effort = "deep"})) {
    const Shape shape = output_of(spec);
    if (back <= shape.size() && shape[shape.size() - back] > size) ids.push_back(spec.id());
  }
  return ids;
}

TEST(Effort, DeepHasMoreThan65535BlocksOnEachAxis) {
  if (sizeof(void*) < 8) GTEST_SKIP() << "No tensor can be that large.";
  EXPECT_FALSE(deep_ids_beyond(1, 65535 * 256).empty());
  EXPECT_FALSE(deep_ids_beyond(2, 65535 * 256).empty());
  EXPECT_FALSE(deep_ids_beyond(3, 65535).empty());
}

// These two are too large for the quick tier, so tools/exhaustive.sh runs them.
TEST(Effort, DISABLED_DeepFailsAGridOf65535Blocks) {
  for (const std::size_t back : {1U, 2U}) {
    const SweepOptions options{.ids = {deep_ids_beyond(back, 65535 * 256).at(0)}};
    EXPECT_FALSE(
        verify::sweep({Operator::mul}, kernel_that_stops_at(back, 65535 * 256), options).passed);
  }
}

TEST(Effort, DISABLED_DeepFailsA32BitIndex) {
  for (const char* id : {"mul.int8.32771x65539.contiguous.ordinary0",
                         "mul.int8.32771x65539+65539.contiguous.ordinary0"}) {
    const std::int64_t rows = std::numeric_limits<std::int32_t>::max() / 65539 + 1;
    EXPECT_FALSE(
        verify::sweep({Operator::mul}, kernel_that_stops_at(2, rows), {.ids = {id}}).passed);
  }
}

TEST(Domain, EveryCaseIsMadeInsideIt) {
  const std::vector<SweepOptions> domains{
      {.layouts = {"all"},
       .ranks = {1, 2, 3, 4},
       .multiple_of = 8,
       .operands = {"equal", "scalar", "row"}},
      {.effort = "deep",
       .ranks = {2, 11},
       .multiple_of = 3,
       .operands = {"equal"},
       .max_elements = 5000},
      {.effort = "smoke", .ranks = {3}, .multiple_of = 256, .operands = {"equal", "row"}}};
  for (const Operator op : {Operator::mul, Operator::eye, Operator::interleaved_mrope}) {
    for (SweepOptions domain : domains) {
      domain.dtypes = {int8};
      const Specs specs = cases_of({op}, domain);
      EXPECT_GE(specs.size(), domain.effort == "smoke" ? 20U : 150U);
      for (const CaseSpec& spec : specs) {
        const Shape out = output_of(spec);
        const Shape& b = spec.shapes.back();
        const auto takes = [&](const char* kind) {
          return std::count(domain.operands.begin(), domain.operands.end(), kind) != 0;
        };
        ASSERT_TRUE(std::count(domain.ranks.begin(), domain.ranks.end(), std::ssize(out)) != 0 &&
                    out.back() % domain.multiple_of == 0 &&
                    spec.shapes[0].element_count() <= domain.max_elements.value_or(max_bytes))
            << spec.id();
        ASSERT_TRUE(op != Operator::mul ||
                    (spec.shapes[0] == out && (b == out || (takes("scalar") && b.empty()) ||
                                               (takes("row") && b == Shape{out.back()}))))
            << spec.id();
      }
    }
  }
}

TEST(Domain, ReachesMaxElementsAndStillTriesEveryInput) {
  const Specs specs = cases_of({Operator::inv}, {.dtypes = {float16}, .max_elements = 5000});
  EXPECT_NE(count_where(specs, [](const CaseSpec& spec) { return elements_of(spec) == 5000; }), 0);
  std::set<std::uint64_t> seen;
  for (const CaseSpec& spec : specs) {
    if (spec.data != verify::CaseData::all) continue;
    const Tensor x = std::move(verify::make_inputs(spec, {})[0]);
    for (std::int64_t i = 0; i < x.element_count(); ++i) seen.insert(Memory(x).load(i));
  }
  EXPECT_EQ(seen.size(), 65536U);
}

// The magnitudes of a float16 or float32 tensor's elements.
std::vector<double> magnitudes_of(const ConstView& view) {
  std::vector<double> values;
  for (std::int64_t i = 0; i < view.element_count(); ++i) {
    values.push_back(std::abs(
        decode(view.dtype(), Memory(view).load(offset_of(i, view.shape(), view.strides())))));
  }
  return values;
}

bool is_finite_and_normal(const ConstView& view) {
  const double least = std::ldexp(1.0, view.dtype() == float16 ? -14 : -126);
  const std::vector<double> values = magnitudes_of(view);
  return std::all_of(values.begin(), values.end(),
                     [&](double x) { return x == 0 || (std::isfinite(x) && x >= least); });
}

TEST(Domain, FiniteDataIsHardButHasNoSpecialInputOrResult) {
  for (const Operator op :
       {Operator::mul, Operator::inv, Operator::atan_grad, Operator::interleaved_mrope}) {
    double largest = 0;
    const auto kernel = [&](const SweepCase& given) {
      EXPECT_NE(given.id.find(".finite-"), std::string::npos);
      for (const ConstView& input : given.inputs) {
        EXPECT_TRUE(is_finite_and_normal(input)) << given.id;
        for (const double x : magnitudes_of(input)) largest = std::max(largest, x);
      }
      verify::apply(given.operation, given.inputs, given.output, {});
      EXPECT_TRUE(is_finite_and_normal(given.output)) << given.id;
    };
    SweepOptions options{.dtypes = {float16},
                         .shapes = {{{3, 9, 20}}},
                         .layouts = {"contiguous", "expanded"},
                         .data = "finite"};
    if (op == Operator::mul) {
      options.shapes.insert(options.shapes.end(), {{{300}, {}}, {{30, 1}, {40}}});
      options.layouts.emplace_back("aliased");
    }
    EXPECT_TRUE(verify::sweep({op}, kernel, options).passed);
    // The id alone gives such data too.
    EXPECT_TRUE(verify::sweep({op}, kernel, {.ids = {verify::sweep_ids({op}, options)[0]}}).passed);
    EXPECT_GE(largest, 8192);
  }
}

TEST(Domain, FiniteDataServesAnOperatorThatIsUndefinedOnOrdinaryValues) {
  const auto signature = log_of_sum(3);
  for (const CaseSpec& spec : verify::list_cases(
           signature, {.dtypes = {float32}, .shapes = {{{500}}}, .data = "finite"})) {
    const std::vector<Tensor> inputs = verify::make_inputs(spec, {});
    Tensor result(float32, {500});
    signature->apply({inputs.begin(), inputs.end()}, result, {});
    EXPECT_TRUE(is_finite_and_normal(result)) << spec.id();
    for (const Tensor& input : inputs) EXPECT_TRUE(is_finite_and_normal(input)) << spec.id();
  }
}

TEST(Domain, OrdinaryDataIsAllThatACaseHas) {
  const Specs specs = cases_of({Operator::mul}, {.dtypes = {int8}, .data = "ordinary"});
  EXPECT_EQ(
      count_where(specs,
                  [](const CaseSpec& spec) { return spec.data == verify::CaseData::ordinary; }),
      std::ssize(specs));
}

TEST(Domain, ShrinkingStaysInsideItAndWithinItsBudget) {
  const verify::SignaturePtr signature = verify::signature_of({Operator::mul});
  const verify::Domain domain(*signature, {.ranks = {2}, .multiple_of = 8});
  for (const int budget : {0, 5, 24}) {
    int calls = 0;
    const auto fails = [&](const CaseSpec& spec) {
      ++calls;
      EXPECT_TRUE(output_of(spec).size() == 2 && output_of(spec)[1] % 8 == 0) << spec.id();
      return output_of(spec).back() > 300;
    };
    const verify::Shrunk shrunk = verify::shrink(
        verify::parse_case_id("mul.int8.37x4096.contiguous.hard0"), domain, fails, budget);
    EXPECT_LE(calls, budget);
    EXPECT_EQ(shrunk.boundary,
              budget == 24 ? "passes with an output of [1, 296], fails with [1, 304]" : "");
  }
}

TEST(Domain, RefusesBadValuesAndContradictions) {
  const auto refuses = [](Operator op, const SweepOptions& options, const Names& phrases) {
    expect_refusal([&] { cases_of({op}, options); }, phrases);
  };
  refuses(Operator::mul, {.effort = "quick"}, {"effort 'quick'", "smoke, standard, deep"});
  refuses(Operator::mul, {.data = "normal"}, {"data 'normal'", "finite"});
  refuses(Operator::mul, {.operands = {"vector"}}, {"operands 'vector'", "column"});
  refuses(Operator::mul, {.ranks = {-1}}, {"ranks has -1"});
  refuses(Operator::mul, {.multiple_of = 0}, {"multiple_of is 0"});
  refuses(Operator::mul, {.multiple_of = 8, .max_elements = 7}, {"max_elements is 7", "needs 8"});
  refuses(Operator::mul, {.ranks = {0}, .multiple_of = 8}, {"selects no case"});
  refuses(Operator::eye, {.ranks = {1}}, {"selects no case", "rank 2 to 16"});
  refuses(Operator::atan_grad, {.operands = {"row"}}, {"no input that is broadcast"});
  refuses(Operator::mul,
          {.dtypes = {int8},
           .layouts = {"aliased"},
           .ranks = {1},
           .operands = {"scalar"},
           .max_elements = 9},
          {"aliased selects no case"});
  refuses(Operator::mul, {.shapes = {{{4, 5}}}, .ranks = {1, 3}}, {"[4, 5]", "rank 2"});
  refuses(Operator::mul, {.shapes = {{{4, 5}}}, .multiple_of = 4}, {"multiple_of is 4"});
  refuses(Operator::mul, {.shapes = {{{4, 5}, {4, 1}}}, .operands = {"row"}}, {"b is [4, 1]"});
  refuses(Operator::interleaved_mrope, {.shapes = {{{3, 4, 5}}}, .max_elements = 59},
          {"60 elements"});
  const Names ids{"mul.float32.4x5.padded.hard0.seed3"};
  refuses(Operator::mul, {.dtypes = {int8}, .ids = ids}, {"contradicts", "dtypes"});
  refuses(Operator::mul, {.layouts = {"strided"}, .ids = ids}, {"layout"});
  refuses(Operator::mul, {.seed = 4, .ids = ids}, {"seed is 3"});
  refuses(Operator::mul, {.ids = ids, .ranks = {1}}, {"rank 2"});
  refuses(Operator::mul, {.ids = ids, .data = "finite"}, {"not finite"});
  EXPECT_EQ(cases_of({Operator::mul},
                     {.dtypes = {float32}, .layouts = {"all"}, .seed = 3, .ids = ids, .ranks = {2}})
                .size(),
            1U);
}

TEST(OptionNotes, SayWhatWasLeftOutAndHowShapesWereRead) {
  const verify::SignaturePtr signature = verify::signature_of({Operator::mul});
  expect_says(join(verify::left_out_by(*signature, {.dtypes = {float16},
                                                    .layouts = {"all"},
                                                    .ranks = {1, 2},
                                                    .multiple_of = 8,
                                                    .data = "finite"})),
              {"ranks other than 1, 2", "multiple of 8", "NaNs", "effort deep adds",
               "2^31 elements apart"});
  if (sizeof(void*) == 8) {
    // Three tensors of just over 2^31 two-byte elements, and a quarter more.
    expect_says(join(verify::left_out_by(*signature, {.dtypes = {float16}})), {"17 GB"});
  }
  expect_says(join(verify::how_options_were_read(*signature, {.shapes = {{{4, 1}}, {{5}}}})),
              {"2 separate shapes, [4, 1] and [5]"});
  EXPECT_TRUE(verify::how_options_were_read(*signature, {.shapes = {{{4, 1}, {5}}}}).empty());
}

}  // namespace
}  // namespace exactops::testing

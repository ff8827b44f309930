// verify::Reference. python/tests/test_reference.py tests what the two languages share.
#include <cstdint>
#include <stdexcept>
#include <string>
#include <vector>

#include <gtest/gtest.h>

#include <exactops/exactops.hpp>
#include <exactops/verify/reference.hpp>

namespace exactops::verify {
namespace {

using Inputs = std::vector<ConstView>;

template <class T>
void subtract(const Inputs& inputs, const View& out) {
  const auto* const a = static_cast<const T*>(inputs[0].data());
  const auto* const b = static_cast<const T*>(inputs[1].data());
  for (std::int64_t i = 0, count = out.element_count(); i < count; ++i) {
    static_cast<T*>(out.data())[i] = a[i] - b[i];
  }
}

const ReferenceOptions two_inputs{.name = "minus", .inputs = {"a", "b"}};
const SweepOptions one_shape{.dtypes = {DType::float32}, .shapes = {{{5, 41}}}};

void subtract_kernel(const SweepCase& given) { subtract<float>(given.inputs, given.output); }

std::string refusal(const Reference& reference) {
  try {
    sweep(reference, subtract_kernel, one_shape);
  } catch (const Error& error) {
    return error.what();
  }
  return "";
}

TEST(Reference, PassesARightKernelAndFailsAWrongOne) {
  const Reference minus(subtract<double>, two_inputs);
  const SweepReport report = sweep(minus, subtract_kernel, one_shape);
  EXPECT_TRUE(report.passed) << report.text;
  EXPECT_EQ(std::ssize(sweep_ids(minus, one_shape)), report.cases);
  const auto swapped = [](const SweepCase& given) {
    subtract<float>({given.inputs[1], given.inputs[0]}, given.output);
  };
  EXPECT_FALSE(sweep(minus, swapped, one_shape).passed);
}

TEST(Reference, GetsItsInputsBroadcast) {
  const Reference minus(subtract<double>, {.inputs = {"a", "b"}, .broadcast = true});
  const std::vector<float> column{10, 20};
  const std::vector<float> row{1, 2, 3};
  std::vector<float> actual{9, 8, 7, 19, 18, 17};
  const Inputs inputs{view(column, {2, 1}), view(row, {3})};
  EXPECT_TRUE(check(minus, inputs, view(actual, {2, 3})).passed);
  actual[4] = 19;
  EXPECT_EQ(check(minus, inputs, view(actual, {2, 3})).mismatches, 1);
}

TEST(Reference, GivesTheShapeAndDtypeThatItDeclares) {
  const auto sum = [](const Inputs& inputs, const View& out) {
    const auto* const x = static_cast<const std::int8_t*>(inputs[0].data());
    *static_cast<std::int32_t*>(out.data()) = x[0] + x[1];
  };
  const Reference total(sum, {.elementwise = false,
                              .result_dtype = DType::int32,
                              .result_shape = [](const std::vector<Shape>&) { return Shape{}; }});
  const Case made = generate(total, {DType::int8}, {{2}});
  const auto x = made.inputs[0].elements<std::int8_t>();
  EXPECT_EQ(made.golden.shape(), Shape{});
  EXPECT_EQ(made.golden.elements<std::int32_t>()[0], x[0] + x[1]);
}

TEST(Reference, IsBlamedForItsOwnFaults) {
  const auto throws = [](const Inputs&, const View&) { throw std::runtime_error("no luck"); };
  EXPECT_EQ(refusal(Reference(throws, two_inputs)), "the reference minus threw: no luck");
  EXPECT_EQ(refusal(Reference([](const Inputs&, const View&) {}, two_inputs)),
            "the reference minus left element 0 of [5, 41] unwritten");
  const auto scribbles = [](const Inputs& inputs, const View& out) {
    subtract<double>(inputs, out);
    *static_cast<double*>(const_cast<void*>(inputs[1].data())) = 1234;
  };
  EXPECT_EQ(refusal(Reference(scribbles, two_inputs)), "the reference minus changed its input b");
  EXPECT_EQ(refusal(Reference(Reference::Function(), two_inputs)),
            "the reference minus has no function");
  EXPECT_EQ(refusal(Reference(subtract<double>, {.name = "none", .inputs = {}})),
            "the reference none has 0 inputs; accepted are 1 to 16");
}

TEST(Reference, LeavesBracedOperationsUnambiguous) {
  EXPECT_EQ(sweep_ids({}, one_shape), sweep_ids({Operator::mul}, one_shape));
}

TEST(Compare, RoundsAWiderExpectedTensorWhenAsked) {
  // Each lies three quarters of the way from one bfloat16 value to the next.
  std::vector<double> wide;
  std::vector<std::uint16_t> truncated;
  for (std::uint16_t i = 0; i < 100; ++i) {
    wide.push_back(1 + (i + 0.75) / 128);
    truncated.push_back(0x3F80 + i);
  }
  const ConstView expected = view(wide, {100});
  const ConstView actual(truncated.data(), DType::bfloat16, {100});
  EXPECT_THROW(compare(expected, actual), Error);
  EXPECT_EQ(compare(expected, actual, {.round_expected = true}).causes,
            std::vector<std::string>{"truncating-cast"});
  EXPECT_TRUE(
      compare(expected, actual, {.allow = {"truncating-cast"}, .round_expected = true}).passed);
}

// Adds `step` to x in place, and gives each row's element at `column`, or 0 where that is -1.
template <class Float>
void step_and_pick(const std::vector<ConstView>& inputs, const std::vector<View>& outputs,
                   const std::vector<verify::Scalar>& scalars) {
  const auto* const x = static_cast<const Float*>(inputs[0].data());
  const auto* const column = static_cast<const std::int64_t*>(inputs[1].data());
  const std::int64_t length = inputs[0].shape()[1];
  for (std::int64_t row = 0; row < inputs[0].shape()[0]; ++row) {
    static_cast<Float*>(outputs[0].data())[row] =
        column[row] < 0 ? 0 : x[row * length + column[row]];
  }
  for (std::int64_t i = 0; i < inputs[0].element_count(); ++i)
    static_cast<Float*>(outputs[1].data())[i] =
        x[i] + static_cast<Float>(std::get<double>(scalars[0]));
}

const ReferenceOptions picking{.name = "pick",
                               .inputs = {{"x", "M N"}, verify::Index("column", "M", "N", {-1})},
                               .outputs = {{"picked", "M"}, {"x", "M N"}},
                               .scalars = {{"step", {0.5, 2.0}}},
                               .dims = {{"N", verify::Sizes::range(2, 100, 2)}}};

TEST(Signature, AKernelGetsEveryOutputAndScalar) {
  const Reference pick(step_and_pick<double>, picking);
  const auto passes_with = [&](const std::function<void(SweepCase&)>& change) {
    const auto kernel = [&](SweepCase given) {
      change(given);
      step_and_pick<float>(given.inputs, given.outputs, given.scalars);
    };
    return sweep(pick, kernel, {.dtypes = {DType::float32}, .accept = "exact", .effort = "smoke"})
        .passed;
  };
  EXPECT_TRUE(passes_with([](SweepCase& given) {
    EXPECT_EQ(given.output.data(), given.outputs[0].data());
    EXPECT_EQ(given.outputs[1].data(), given.inputs[0].data());
    EXPECT_EQ(given.inputs[0].shape()[1] % 2, 0);
  }));
  EXPECT_FALSE(passes_with([](SweepCase& given) { given.scalars[0] = 0.5; }));
}

TEST(Signature, CheckComparesEveryOutput) {
  const Reference pick(step_and_pick<double>, picking);
  const verify::Case made = generate(pick, {DType::float32}, {{5, 8}, {5}});
  const std::vector<ConstView> inputs(made.inputs.begin(), made.inputs.end());
  Tensor picked(DType::float32, {5});
  Tensor stepped(DType::float32, {5, 8});
  step_and_pick<float>(inputs, {picked, stepped}, made.scalars);
  EXPECT_TRUE(check(pick, inputs, {picked, stepped}, made.scalars).passed);
  EXPECT_TRUE(check(pick, inputs, {made.goldens[0], made.goldens[1]}, made.scalars).passed);
  EXPECT_FALSE(check(pick, inputs, {picked, stepped}, {2.0}).passed);
}

TEST(Signature, AReferenceMayLeaveItsIntegersUnrounded) {
  const Reference halve(
      [](const std::vector<ConstView>& inputs, const View& out) {
        *static_cast<double*>(out.data()) = *static_cast<const double*>(inputs[0].data()) / 2;
      },
      {.inputs = {{"x", ""}}, .outputs = {{"out", "", DType::int8}}, .unrounded_integers = true});
  const auto gives = [&](float x, std::int8_t out) {
    return check(halve, {ConstView(&x, DType::float32, {})}, ConstView(&out, DType::int8, {}),
                 {.accept = "exact"})
        .passed;
  };
  EXPECT_TRUE(gives(5, 2) && gives(7, 4) && gives(1000, 127));
  EXPECT_FALSE(gives(7, 3));
}

}  // namespace
}  // namespace exactops::verify

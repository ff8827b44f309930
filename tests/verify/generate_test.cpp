// Hard data exposes every mistake of the stand-in device, and a seed fixes the bytes.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>
#include <string>
#include <utility>

#include <gtest/gtest.h>

#include <exactops/verify/check.hpp>

#include "device.hpp"
#include "support/refusal.hpp"
#include "support/tensors.hpp"
#include "wording.hpp"

namespace exactops::testing {
namespace {

using verify::Case;
using verify::generate;
using verify::Operation;
using verify::Operator;

struct Path {
  std::string name;
  Operation operation;
  std::vector<DType> dtypes;
  // The causes that are mistakes in a step of this path.
  Names causes;
  Shape shape{64, 64};
};

std::vector<Path> all_paths() {
  std::vector<Path> paths;
  const auto add_arithmetic = [&](const std::string& op_name, Operator op, DType a, DType b,
                                  Names causes) {
    const bool narrows = a == b && a > DType::int64 && info(a).part_size == 2;
    if (a > DType::int64) causes.emplace_back("flush-subnormals");
    if (narrows) {
      causes.insert(causes.end(), {"truncating-cast", "ties-away-cast", "saturating-cast"});
      if (op == Operator::atan_grad || a == DType::complex32) {
        causes.emplace_back("narrow-intermediates");
      }
    }
    paths.push_back({op_name + " " + std::string(name_of(a)), {op}, {a}, causes});
    if (a == b) return;
    paths.back().name.append(",").append(name_of(b));
    paths.back().dtypes.push_back(b);
  };
  const std::vector<DType> floats{DType::float16, DType::bfloat16, DType::float32};
  for (const DType a : floats) {
    for (const DType b : floats) add_arithmetic("mul", Operator::mul, a, b, {});
    add_arithmetic("inv", Operator::inv, a, a, {});
    add_arithmetic("atan-grad", Operator::atan_grad, a, a,
                   {"fused-multiply-add", "reciprocal-multiply", "swapped-operands"});
  }
  add_arithmetic("inv", Operator::inv, DType::int32, DType::int32, {});
  for (const DType dtype : all_dtypes) {
    const std::string name(name_of(dtype));
    const auto add_mul = [&](const char* cause) {
      add_arithmetic("mul", Operator::mul, dtype, dtype, {cause});
    };
    if (dtype <= DType::int64) add_mul("saturating-integer");
    if (dtype == DType::float64) add_mul("ascend-float64");
    if (info(dtype).parts == 2) add_mul("fused-multiply-add");
    paths.push_back({"eye " + name, {Operator::eye, {}, 1}, {dtype}, {"diagonal-only"}});
    paths.push_back({"eye-diagonal " + name, {Operator::eye_diagonal, {}, -1}, {dtype}, {}});
    paths.push_back({"interleaved-mrope " + name,
                     {Operator::interleaved_mrope, {24, 20, 20}},
                     {dtype},
                     {"chunked-sections", "ignored-section-bounds"},
                     {3, 22, 64}});
  }
  return paths;
}

// docs/causes.md lists these, with the reasons.
bool cannot_show(const std::string& cause, const std::string& path) {
  const std::set<std::pair<std::string, std::string>> pairs{
      {"fused-multiply-add", "atan-grad float16"}, {"fused-multiply-add", "atan-grad bfloat16"},
      {"fused-multiply-add", "mul complex32"},     {"ties-away-cast", "inv float16"},
      {"ties-away-cast", "inv bfloat16"},          {"saturating-integer", "mul bool"},
  };
  return pairs.contains({cause, path});
}

void expect_exposed(const Path& path, const std::vector<Shape>& shapes, std::uint64_t seed) {
  SCOPED_TRACE(path.name + ", seed " + std::to_string(seed));
  const Case data = generate(path.operation, path.dtypes, shapes, {.seed = seed});
  EXPECT_TRUE(verify::compare(run_device(path.operation, data, {}), data.golden).passed);
  for (const std::string& cause : path.causes) {
    // No finite quotient overflows here, so saturation shows only on infinities.
    const bool by_infinity =
        cause == "saturating-cast" &&
        (path.operation.op == Operator::atan_grad || path.name == "inv bfloat16");
    const Tensor actual =
        run_device(path.operation, data, {by_infinity ? "saturate-infinities" : cause});
    const verify::Report report = verify::check(path.operation, views_of(data.inputs), actual);
    EXPECT_EQ(report.causes, cannot_show(cause, path.name) ? Names{} : Names{cause})
        << cause << "\n"
        << report.text;
    EXPECT_EQ(report.passed, cannot_show(cause, path.name)) << cause;
  }
}

TEST(Generate, HardDataExposesEveryCause) {
  for (const Path& path : all_paths()) {
    for (std::uint64_t seed = 0; seed < 3; ++seed) expect_exposed(path, {path.shape}, seed);
  }
}

TEST(Generate, HardDataExposesEveryCauseUnderBroadcasting) {
  const std::vector<std::vector<Shape>> layouts{
      {{4096}, {}}, {{1}, {4096}}, {{64, 1}, {64}}, {{2048, 2}, {2}}, {{8, 1}, {8, 512}}};
  for (const Path& path : all_paths()) {
    if (path.operation.op != Operator::mul) continue;
    for (std::size_t i = 0; i < layouts.size(); ++i) expect_exposed(path, layouts[i], i);
  }
}

TEST(Generate, NoSixteenBitReciprocalIsATie) {
  Parts all(65536);
  std::iota(all.begin(), all.end(), 0);
  for (const DType dtype : {DType::float16, DType::bfloat16}) {
    Case data{{}, make(dtype, all)};
    data.inputs.push_back(make(dtype, all));
    const Tensor actual = run_device({Operator::inv}, data, {"ties-away-cast"});
    EXPECT_TRUE(verify::check({Operator::inv}, views_of(data.inputs), actual).passed);
  }
}

TEST(Generate, HardDataHoldsEveryKindOfValue) {
  const auto expect_values = [](DType dtype, const Parts& wanted) {
    const Case data = generate({Operator::mul}, {dtype}, {{4096}});
    const Parts parts = parts_of(data.inputs[0]);
    for (const std::uint64_t bits : wanted) {
      EXPECT_NE(std::count(parts.begin(), parts.end(), bits), 0) << std::hex << bits;
    }
  };
  expect_values(DType::float16, {0, 0x8000, 1, 0x3FF, 0x7BFF, 0x7C00, 0xFC00, 0x7C01, 0x7E00});
  expect_values(DType::int32, {0, 1, 0xFFFFFFFF, 0x7FFFFFFF, 0x80000000});
}

TEST(Generate, HardDataHoldsFloat64sLostCarry) {
  const Case data = generate({Operator::mul}, {DType::float64}, {{4096}});
  const Tensor ascend = run_device({Operator::mul}, data, {"ascend-float64"});
  // A tie is 1 ULP off, and a sign of zero none.
  EXPECT_GT(verify::compare(data.golden, ascend).max_ulp, 1U << 16);
}

TEST(Generate, EdgesOfTheResultsAreThereForEverySeed) {
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    const Parts golden =
        parts_of(generate({Operator::inv}, {DType::float32}, {{128}}, {.seed = seed}).golden);
    for (const std::uint64_t bits :
         {0x00800000U, 0x80800000U, 0x7F800000U, 0x7F000000U, 0x007FFFFFU, 0U}) {
      EXPECT_NE(std::count(golden.begin(), golden.end(), bits), 0)
          << seed << " " << std::hex << bits;
    }
  }
}

TEST(Generate, TheEndsAndMostResultsAreNotZero) {
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    for (const auto& [op, dtype] :
         {std::pair{Operator::inv, DType::int32}, std::pair{Operator::mul, DType::boolean},
          std::pair{Operator::atan_grad, DType::float16}}) {
      const Parts golden = parts_of(generate({op}, {dtype}, {{1000}}, {.seed = seed}).golden);
      EXPECT_TRUE(golden.front() != 0 && golden.back() != 0) << seed;
      EXPECT_LT(std::count(golden.begin(), golden.end(), 0), 500) << seed;
    }
  }
}

TEST(Generate, SmallOperandsAreHardAndVaryWithTheSeed) {
  std::set<std::uint64_t> scalars;
  for (std::uint64_t seed = 0; seed < 10; ++seed) {
    const auto fails = [&](const std::vector<DType>& dtypes, const std::vector<Shape>& shapes,
                           const std::string& mistake) {
      const Case data = generate({Operator::mul}, dtypes, shapes, {.seed = seed});
      if (shapes[1].empty()) scalars.insert(parts_of(data.inputs[1])[0]);
      return !verify::compare(data.golden, run_device({Operator::mul}, data, {mistake})).passed;
    };
    EXPECT_TRUE(fails({DType::float16, DType::float32}, {{500}, {}}, "narrowed-operand")) << seed;
    EXPECT_TRUE(fails({DType::float32}, {{4, 64}, {4, 1}}, "zero-times-anything-is-zero")) << seed;
  }
  EXPECT_EQ(scalars.size(), 10U);
}

TEST(Generate, SaysWhatACaseCannotShow) {
  const auto warnings = [](const Operation& operation, const std::vector<Shape>& shapes) {
    return ::testing::PrintToString(generate(operation, {DType::float32}, shapes).warnings);
  };
  expect_says(warnings({Operator::interleaved_mrope, {24, 20, 20}}, {{3, 4, 64}}), {"h equals w"});
  expect_says(warnings({Operator::mul}, {{4096}, {1}}), {"b is one value"});
  EXPECT_EQ(warnings({Operator::interleaved_mrope, {24, 20, 9}}, {{3, 4, 64}}), "{}");
  EXPECT_EQ(warnings({Operator::mul}, {{4096}}), "{}");
}

TEST(Generate, OrdinaryDataIsFiniteAndNotZero) {
  for (const Path& path : all_paths()) {
    if (path.dtypes[0] <= DType::int64) continue;
    const Case data =
        generate(path.operation, path.dtypes, {path.shape}, {.data = verify::Data::ordinary});
    const auto all_within = [](const Tensor& tensor, double low, double high) {
      const Parts parts = parts_of(tensor);
      return std::all_of(parts.begin(), parts.end(), [&](std::uint64_t bits) {
        const double size = std::abs(decode(tensor.dtype(), bits));
        return size >= low && size <= high;
      });
    };
    for (const Tensor& input : data.inputs) EXPECT_TRUE(all_within(input, 0.125, 4)) << path.name;
    EXPECT_TRUE(all_within(data.golden, 0, 32)) << path.name;
  }
}

// FNV-1a, over values and so in neither byte order.
std::uint64_t digest(const Case& data, std::uint64_t hash = 0xCBF29CE484222325) {
  const auto add = [&](const Tensor& tensor) {
    for (const std::uint64_t bits : parts_of(tensor)) hash = (hash ^ bits) * 0x100000001B3;
  };
  for (const Tensor& input : data.inputs) add(input);
  add(data.golden);
  return hash;
}

TEST(Generate, BytesDependOnTheSeedAndNotOnThreads) {
  const auto made = [](std::uint64_t seed, int threads) {
    return digest(generate({Operator::mul}, {DType::float32}, {{50000}},
                           {.seed = seed, .options = {.threads = threads}}));
  };
  EXPECT_EQ(made(1, 1), made(1, 0));
  EXPECT_EQ(made(1, 1), made(1, 3));
  EXPECT_NE(made(1, 1), made(2, 1));
}

// The figure is x86-64's, and holds the other platforms to it. A change to the data changes it.
TEST(Generate, BytesAreTheSameOnEveryPlatform) {
  std::uint64_t hash = 0;
  const verify::GenerateOptions options{.seed = 7, .options = {.float64 = Float64Rule::kernel}};
  for (const Path& path : all_paths()) {
    hash = digest(generate(path.operation, path.dtypes, {path.shape}, options), hash);
  }
  hash = digest(generate({Operator::mul}, {DType::complex32}, {{9, 1}, {40}}), hash);
  EXPECT_EQ(hash, 17350014043740411278U);
}

TEST(Generate, TakesEmptyAndScalarShapes) {
  EXPECT_EQ(generate({Operator::mul}, {DType::float16}, {{0, 3}, {3}}).golden.shape(),
            (Shape{0, 3}));
  EXPECT_EQ(generate({Operator::interleaved_mrope}, {DType::int8}, {{3, 2, 0}}).golden.shape(),
            (Shape{2, 0}));
  EXPECT_EQ(generate({Operator::inv}, {DType::float32}, {Shape{}}).golden.shape(), Shape{});
}

TEST(Generate, RefusesWhatTheOperatorRefuses) {
  const auto refuses = [](Operator op, const std::vector<DType>& dtypes,
                          const std::vector<Shape>& shapes, const std::string& phrase) {
    expect_refusal([&] { generate({op}, dtypes, shapes); }, {phrase});
  };
  refuses(Operator::inv, {DType::int8}, {{4}}, "int8");
  refuses(Operator::inv, {}, {}, "one dtype");
  refuses(Operator::inv, {DType::float32}, {{4}, {4}}, "one shape");
  refuses(Operator::mul, {DType::int8, DType::int16}, {{4}}, "int16");
  refuses(Operator::mul, {DType::int8}, {{4}, {5}}, "[5]");
  refuses(Operator::mul, {DType::int8}, {{-4}}, "-4");
  refuses(Operator::mul, {DType::int8}, {{1LL << 40, 1}, {1LL << 40}}, "1099511627776");
  refuses(Operator::atan_grad, {DType::float16, DType::float32}, {{4}}, "float32");
  refuses(Operator::eye, {DType::int8}, {{4}}, "rank");
  refuses(Operator::interleaved_mrope, {DType::int8}, {{2, 4, 4}}, "[2, 4, 4]");
}

}  // namespace
}  // namespace exactops::testing

// Which path a call takes, and how its work is shared among threads.
#include <algorithm>
#include <cstring>
#include <utility>
#include <vector>

#include "loop/fast_path.hpp"
#include "loop/tiles.hpp"
#include "support/plans.hpp"

namespace exactops::test {
namespace {

Scenario product(const Shape& out, const Shape& b) {
  Scenario scenario(path_of(Operator::mul, DType::float32), out);
  scenario.inputs[1] = {DType::float32, b};
  scenario.place_apart();
  return scenario;
}

Scenario with_strides(const Shape& shape, const Strides& of_b) {
  Scenario scenario = product(shape, shape);
  scenario.inputs[1].strides = of_b;
  scenario.place_apart();
  return scenario;
}

Scenario shifted_by(std::int64_t bytes) {
  Scenario scenario = product({40}, {40});
  scenario.out.start = scenario.inputs[0].start + bytes;
  return scenario;
}

TEST(FastPath, TakesSmallCallsThatAreOneBlock) {
  for (const Scenario& scenario :
       {product({}, {}), product({4, 4}, {4, 4}), product({2, 3, 2, 3, 2}, {1}),
        product({9, 40}, {40}), product({5, 9, 40}, {9, 1}), with_strides({9, 40}, {41, 1}),
        with_strides({50}, {-1}), with_strides({50}, {3}), shifted_by(0),
        Scenario(path_of(Operator::inv, DType::float16), {3, 70})}) {
    EXPECT_TRUE(plans_of(scenario).fast_path) << scenario.describe();
    EXPECT_TRUE(Expectation(scenario).holds_everywhere(1));
  }
}

TEST(FastPath, LeavesTheRestToTheEngine) {
  for (const Scenario& scenario :
       {product({300, 1000}, {1000}), product({2, 5, 9, 40}, {5, 1, 40}), product({90, 3}, {3}),
        product({900, 17}, {17}), with_strides({40, 40}, {1, 40}), shifted_by(4), shifted_by(-4)}) {
    EXPECT_FALSE(plans_of(scenario).fast_path) << scenario.describe();
    EXPECT_TRUE(Expectation(scenario).holds_everywhere(1));
  }
}

bool is_tiny(const Scenario& scenario) {
  Tensor memory(DType::uint8, {scenario.bytes()});
  const auto view_of = [&](const Placement& tensor) { return tensor.view_in(bytes_of(memory)); };
  return is_tiny_row(view_of(scenario.out), view_of(scenario.inputs.front()),
                     view_of(scenario.inputs.back()));
}

TEST(FastPath, KnowsATinyRowWithoutValidation) {
  for (const Scenario& scenario :
       {product({}, {}), product({1023}, {1023}), product({31, 33}, {31, 33}),
        product({2, 1, 3, 1, 5, 7}, {2, 1, 3, 1, 5, 7}), with_strides({1, 40}, {7, 1}),
        shifted_by(0)}) {
    EXPECT_TRUE(is_tiny(scenario)) << scenario.describe();
    EXPECT_TRUE(Expectation(scenario).holds_everywhere(1));
  }
}

TEST(FastPath, T4_ValidatesWhatOnlyResemblesATinyRow) {
  // It starts where the output does, but is narrower.
  Scenario mixed(*std::ranges::find(all_paths(), std::vector{DType::float16, DType::float32},
                                    &DTypePath::inputs),
                 {200});
  mixed.inputs[0].start = mixed.out.start;
  const Shape deep{2, 1, 1, 1, 1, 1, 3};
  for (const Scenario& scenario :
       {product({1024}, {1024}), product({32, 32}, {32, 32}), product({1, 16}, {16}),
        product(deep, deep), product({0, 4}, {0, 4}), with_strides({4, 4}, {1, 4}), shifted_by(4),
        shifted_by(-4), shifted_by(156), mixed}) {
    EXPECT_FALSE(is_tiny(scenario)) << scenario.describe();
    EXPECT_TRUE(Expectation(scenario).holds_everywhere(1));
  }
}

TEST(FastPath, YieldsToThreadsWhereTheyPay) {
  EXPECT_TRUE(plans_of(product({60000}, {60000}), 1).fast_path);
  EXPECT_FALSE(plans_of(product({60000}, {60000}), 2).fast_path);
  EXPECT_TRUE(plans_of(product({600}, {600}), 2).fast_path);
  // Both touch 528,000 bytes, and the second writes more of them.
  EXPECT_TRUE(plans_of(product({44000}, {44000}), 2).fast_path);
  EXPECT_FALSE(plans_of(product({66000}, {1}), 2).fast_path);
}

TEST(Plan, StreamsOnlyAnOutputThatWouldLeaveTheCache) {
  const std::int64_t elements = streaming_bytes() / 12;
  EXPECT_FALSE(plans_of(product({elements - 1}, {elements - 1})).call.stream);
  Scenario large = product({elements + 1}, {elements + 1});
  EXPECT_TRUE(plans_of(large).call.stream);
  large.out.start = large.inputs[0].start;
  EXPECT_FALSE(plans_of(large).call.stream);
}

TEST(Plan, BuffersOnlyTheAwkwardOperand) {
  const TilePlan transposed = plans_of(with_strides({400, 400}, {1, 400})).tiles;
  EXPECT_EQ(transposed.buffered, 0b100U);
  EXPECT_FALSE(transposed.coalesced);
  const TilePlan short_rows = plans_of(product({9000, 3}, {3})).tiles;
  EXPECT_EQ(short_rows.buffered, 0b100U);
  EXPECT_TRUE(short_rows.coalesced);
  EXPECT_TRUE(plans_of(product({400, 400}, {400})).tiles.buffered.none());
}

TEST(Plan, TakesALongBroadcastRowInPieces) {
  // The last piece is shorter than any vector.
  const Scenario scenario = product({45, 6145}, {6145});
  ASSERT_FALSE(plans_of(scenario).fast_path);
  EXPECT_EQ(plans_of(scenario).tiles.tile, (Extents{2048, 45, 1}));
  EXPECT_TRUE(Expectation(scenario).holds_everywhere(1));
}

// Adds 1 to each of the output's bytes that the share holds.
void mark(const Nest& share) {
  for_each_tile(share, {1, 1, 1}, false,
                [](const Block& one) { ++*reinterpret_cast<std::uint8_t*>(one.operands[0].data); });
}

TEST(Shares, CoverEachElementOnce) {
  for (const Shape& shape : {Shape{1, 1, 2}, Shape{1, 1, 1001}, Shape{3, 5, 211}, Shape{7, 200, 3},
                             Shape{2, 2, 2}, Shape{1200, 2, 3}}) {
    for (const int threads : {1, 2, 3, 5, 7, 64}) {
      // The gaps keep the dimensions from merging.
      const Placement out(DType::uint8, shape, {(shape[1] + 1) * (shape[2] + 1), shape[2] + 1, -1});
      std::vector<std::byte> memory(static_cast<std::size_t>(out.bytes()));
      Nest nest(out.view_in(memory.data()));
      nest.simplify();
      for (int thread = 0; thread < threads; ++thread) {
        Nest share = nest;
        if (keep_share(share, thread, threads)) mark(share);
      }
      const std::int64_t elements = shape[0] * shape[1] * shape[2];
      EXPECT_EQ(std::count(memory.begin(), memory.end(), std::byte{1}), elements);
      EXPECT_EQ(std::count(memory.begin(), memory.end(), std::byte{0}), out.bytes() - elements);
    }
  }
}

// The shares of a float32 product, in memory that nothing touches.
std::vector<Nest> shares_of(const Shape& out, const Shape& b, int threads) {
  const Nest nest = plans_of(product(out, b)).nest;
  std::vector<Nest> shares;
  for (int thread = 0; thread < threads; ++thread) {
    Nest share = nest;
    if (keep_share(share, thread, threads)) shares.push_back(share);
  }
  return shares;
}

TEST(Shares, AreWithinAQuarterOfEvenOnNetworkShapes) {
  for (const auto& [out, b] : {std::pair<Shape, Shape>{{8, 1, 13696}, {8, 1, 13696}},
                               {{1, 77, 1024}, {1}},
                               {{1, 40, 64, 128}, {1, 1, 64, 128}},
                               {{256, 16, 2, 32}, {256, 16, 1, 32}},
                               {{32768, 32}, {32768, 1}},
                               {{4, 128, 56, 56}, {1, 128, 1, 1}},
                               {{65, 8200}, {65, 1}}}) {
    for (const int threads : {2, 3, 7, 16, 48, 64}) {
      std::int64_t largest = 0;
      for (const Nest& share : shares_of(out, b, threads)) {
        largest = std::max(largest, share.elements());
      }
      EXPECT_LE(largest * threads, out.element_count() * 5 / 4)
          << testing::PrintToString(out) << " on " << threads << " threads";
    }
  }
}

TEST(Shares, OfAlignedRowsHaveNoCacheLineInCommon) {
  for (const int threads : {2, 7, 64}) {
    const std::vector<Nest> shares = shares_of({3, 16 * 1001}, {3, 1}, threads);
    ASSERT_EQ(std::ssize(shares), threads);
    for (const Nest& share : shares) {
      EXPECT_EQ(reinterpret_cast<std::intptr_t>(share.data[0]) % cache_line,
                reinterpret_cast<std::intptr_t>(shares[0].data[0]) % cache_line);
    }
  }
}

}  // namespace
}  // namespace exactops::test

// F4, T2, T4 and T5: every backend equals a naive loop, whatever the layout.
#include <algorithm>
#include <numeric>

#include "core/sizes.hpp"
#include "support/scenario.hpp"
#include "verify/generate/values.hpp"

namespace exactops::test {
namespace {

class ScenarioMaker {
 public:
  explicit ScenarioMaker(std::uint64_t seed) : random_(seed, 0) {}

  // With about `elements` at most.
  Scenario make(const DTypePath& path, int elements) {
    Scenario scenario(path, shape(path.element != nullptr ? 0 : 2, elements));
    const Shape full = scenario.out.shape;
    const int span =
        full.size() < 2 ? 0 : static_cast<int>(std::max(full.back(), full[full.size() - 2]));
    if (verify::is_eye(path.op))
      scenario.operation.offset = chance(2) ? between(-2, 2) : between(-span - 1, span + 1);
    for (std::int64_t& section : scenario.operation.sections) section = between(0, span / 2 + 1);

    // Mul's output is as large as its inputs make it, so only one of them shrinks along an axis.
    for (std::size_t axis = 0; path.op == Operator::mul && axis < full.size(); ++axis) {
      if (chance(3)) scenario.inputs[random_.below(2)].shape[axis] = 1;
    }
    for (Placement& input : scenario.inputs) input.strides = strides(input.shape, true);
    if (path.op == Operator::mul) drop_leading_ones(scenario.inputs[random_.below(2)]);
    scenario.out.strides = strides(full, false);
    scenario.place_apart(chance(2) ? 0 : between(0, 40));
    if (!scenario.inputs.empty() && chance(3)) overlap(scenario);
    return scenario;
  }

 private:
  int between(int low, int high) { return random_.between(low, high); }
  bool chance(int one_in) { return between(1, one_in) == 1; }

  Shape shape(int min_rank, int elements) {
    std::vector<std::int64_t> sizes(static_cast<std::size_t>(between(min_rank, chance(8) ? 7 : 3)));
    for (std::size_t i = 0; i < sizes.size(); ++i) {
      constexpr std::array limits{3, 9, 40, 300};
      const int limit = std::min(limits[random_.below(limits.size())], elements);
      const int size =
          i + 1 == sizes.size() ? between(elements / 2 + 1, elements + 1) : between(1, limit);
      sizes[i] = chance(100) ? 0 : size;
      elements = std::max(elements / size, 1);
    }
    shuffle(sizes);
    return sizes;
  }

  // std::shuffle differs between standard libraries.
  void shuffle(std::vector<std::int64_t>& values) {
    for (std::size_t i = values.size(); i > 1; --i)
      std::swap(values[i - 1], values[random_.below(i)]);
  }

  Strides strides(const Shape& sizes, bool is_input) {
    std::vector<std::int64_t> order(sizes.size());
    std::iota(order.rbegin(), order.rend(), 0);
    const bool plain = chance(2);
    if (!plain && chance(2)) shuffle(order);
    Strides result = sizes;
    std::int64_t stride = !plain && chance(4) ? between(2, 3) : 1;
    for (const std::int64_t each : order) {
      const auto axis = static_cast<std::size_t>(each);
      result[axis] = !plain && chance(5) ? -stride : stride;
      // An input may repeat elements, and overlap itself.
      if (!plain && is_input && chance(10)) result[axis] = between(0, 1);
      stride = stride * sizes[axis] + (!plain && chance(4) ? between(1, 5) : 0);
    }
    return result;
  }

  static void drop_leading_ones(Placement& input) {
    while (!input.shape.empty() && input.shape[0] == 1) {
      input.shape = Shape(std::span(input.shape).subspan(1));
      input.strides = Strides(std::span(input.strides).subspan(1));
    }
  }

  // In place, shifted, or anywhere within an input.
  void overlap(Scenario& scenario) {
    Placement& input = scenario.inputs[random_.below(scenario.inputs.size())];
    Placement& out = scenario.out;
    const std::int64_t size = size_of(out.dtype);
    if (scenario.path.op == Operator::interleaved_mrope && chance(2)) {
      input.strides[0] = out.bytes() / size;
      std::copy(out.strides.begin(), out.strides.end(), input.strides.begin() + 1);
    } else if (input.shape == out.shape && chance(2)) {
      input.strides = out.strides;
    }
    out.start = input.start / size * size;
    input.start = out.start;
    if (chance(2))
      out.start +=
          size * (chance(2) ? between(-3, 3) : between(0, static_cast<int>(input.bytes() / size)));
  }

  verify::Random random_;
};

void expect_on_random_layouts(int rounds, int elements, int threads) {
  std::uint64_t seed = magnitude(elements) << 32;
  for (const DTypePath& path : all_paths()) {
    for (int round = 0; round < (path.element != nullptr ? rounds : divide_up(rounds, 2));
         ++round) {
      ++seed;
      const Scenario scenario = ScenarioMaker(seed).make(path, elements);
      ASSERT_TRUE(Expectation(scenario, seed).holds_everywhere(threads)) << "seed " << seed;
    }
  }
}

TEST(Property, F4_SmallLayouts) { expect_on_random_layouts(150, 60, 1); }
TEST(Property, F4_LayoutsOfManyVectors) { expect_on_random_layouts(60, 1500, 1); }
TEST(Property, F4_LayoutsOfManyTiles) { expect_on_random_layouts(6, 30000, 0); }
TEST(Property, F4_LayoutsOnSeveralThreads) { expect_on_random_layouts(2, 250000, 3); }

TEST(Property, T4_ReversedShiftedTransposedAndBroadcastOverlaps) {
  for (const DTypePath& path : all_paths()) {
    if (path.element == nullptr) continue;
    for (const auto& [side, threads] : {std::pair{37, 1}, std::pair{261, 2}}) {
      const std::int64_t n = side;
      for (const Strides& strides :
           {Strides{-n, -1}, Strides{n, 1}, Strides{1, n}, Strides{0, 1}, Strides{n, 0}}) {
        Scenario scenario(path, {n, n});
        scenario.inputs.back().strides = strides;
        scenario.inputs.back().start = scenario.out.start - 8;
        ASSERT_TRUE(Expectation(scenario).holds_on({{}, threads}));
      }
    }
  }
}

// Some window's first tile starts where the short last tile of the one before did.
TEST(Property, T2_SlidingWindowsAsAnInput) {
  for (std::int64_t hop = 32; hop < 1500; hop += 32) {
    Scenario scenario(path_of(Operator::inv, DType::float32), {2, 1500, 3});
    scenario.inputs[0].strides = {4 * hop, 4, 1};
    scenario.place_apart();
    ASSERT_TRUE(Expectation(scenario).holds_on({}));
  }
}

TEST(Property, GatherInTheLayoutsOfVllmAndTransformers) {
  for (const DTypePath& path : all_paths()) {
    if (path.op != Operator::interleaved_mrope) continue;
    for (const std::int64_t s : {1, 2, 7, 130}) {
      for (const auto& [d, sections] :
           {std::pair{64, Sections{24, 20, 20}}, std::pair{32, Sections{11, 11, 10}}}) {
        Scenario halves(path, {s, d});
        halves.operation.sections = sections;
        halves.inputs[0].strides = {2 * s * d, std::int64_t{2} * d, 1};
        halves.place_apart();
        ASSERT_TRUE(Expectation(halves).holds_everywhere(1));

        Scenario transposed(path, {2, s, d});
        transposed.operation.sections = sections;
        transposed.inputs[0].strides = {2 * d * s, d * s, 1, s};
        ASSERT_TRUE(Expectation(transposed).holds_everywhere(1));
        transposed.out.strides = {d * s, 1, s};
        transposed.out.start = transposed.inputs[0].start;
        ASSERT_TRUE(Expectation(transposed).holds_everywhere(1));
      }
    }
  }
}

// Long rows give each thread whole columns, and short ones a part of each column.
TEST(Property, TransposedGatherOnSeveralThreads) {
  for (const std::int64_t d : {17, 64, 65}) {
    const std::int64_t s = 100000 / d;
    Scenario scenario(path_of(Operator::interleaved_mrope, DType::float32), {s, d});
    scenario.operation.sections = {24, 13, 5};
    scenario.inputs[0].strides = {d * s, 1, s};
    scenario.out.strides = {1, s};
    scenario.place_apart();
    ASSERT_TRUE(Expectation(scenario).holds_everywhere(2));
    scenario.out.start = scenario.inputs[0].start;
    ASSERT_TRUE(Expectation(scenario).holds_everywhere(2));
  }
}

}  // namespace
}  // namespace exactops::test

// F4 for the mechanisms that random layouts and hard values seldom reach.
#include <algorithm>
#include <limits>
#include <utility>

#include "support/plans.hpp"

namespace exactops::test {
namespace {

// Every row starts with speculative results, and meets about one hard pair, each time in another
// lane.
TEST(Speculation, F3_ALoneSpecialValueInALongRow) {
  for (const DTypePath& path : all_paths()) {
    const bool speculates = path.result == DType::float32 || path.result == DType::float64 ||
                            path.result == DType::complex64 || path.result == DType::bfloat16 ||
                            path.result == DType::float16;
    if (path.element == nullptr || !speculates) continue;
    // Only a longer row spares the divider.
    const bool divides = path.op == Operator::inv || path.op == Operator::atan_grad;
    const std::int64_t columns = divides ? 557 : 301;
    for (const bool in_place : {false, true}) {
      Scenario scenario(path, {in_place ? 100 : 600, columns});
      // The gaps keep the rows apart.
      for (Placement& input : scenario.inputs) input.strides = {columns + 1, 1};
      scenario.out.strides = {columns + 1, 1};
      scenario.place_apart();
      if (in_place && path.inputs[0] == path.result) scenario.out.start = scenario.inputs[0].start;
      ASSERT_TRUE(Expectation(scenario, 1, Filling::lone_hard_pairs).holds_everywhere(1));
    }
  }
}

// The first wrong result ends the speculation, so each call has few rows.
TEST(Speculation, F3_ALoneSpecialValueInShortRows) {
  for (std::uint64_t seed = 0; seed < 1000; ++seed) {
    const auto columns = static_cast<std::int64_t>(8 + seed % 37);
    const DType dtype = seed % 2 == 0 ? DType::float64 : DType::float32;
    Scenario scenario(path_of(Operator::mul, dtype), {400 / columns, columns});
    scenario.inputs[1].strides = {columns + 1, 1};
    scenario.place_apart();
    if (seed % 3 == 0) scenario.out.start = scenario.inputs[0].start;
    ASSERT_TRUE(Expectation(scenario, seed, Filling::lone_hard_pairs).holds_everywhere(1));
  }
}

TEST(Rows, T4_InPlaceAtEveryAlignment) {
  for (const DType dtype : {DType::int8, DType::float32, DType::complex64}) {
    const std::int64_t widest_vector = 64 / size_of(dtype);
    for (std::int64_t gap = 0; gap < 64 / info(dtype).part_size; ++gap) {
      for (const std::int64_t vectors : {1, 6, 16, 19}) {
        Scenario scenario(path_of(Operator::mul, dtype), {vectors * widest_vector + gap % 5});
        scenario.place_apart(gap);
        scenario.out.start = scenario.inputs[1].start;
        ASSERT_TRUE(Expectation(scenario).holds_everywhere(1));
      }
    }
  }
}

// The rows are long enough to spare the divider, and end at each place in a group of vectors.
TEST(Rows, T4_DivisionsInLongRowsAtEveryAlignment) {
  for (const Operator op : {Operator::inv, Operator::atan_grad}) {
    for (const DType dtype : {DType::float32, DType::float16, DType::bfloat16}) {
      for (std::int64_t gap = 0; gap < 32; ++gap) {
        Scenario scenario(path_of(op, dtype), {511 + 5 * gap});
        scenario.place_apart(gap);
        if (gap % 2 == 0) scenario.out.start = scenario.inputs.back().start;
        ASSERT_TRUE(
            Expectation(scenario, magnitude(gap), Filling::lone_hard_pairs).holds_everywhere(1));
      }
    }
  }
}

// Their last tile, or their only one, is shorter than a vector.
TEST(Rows, T2_ShortStridedAndReversedRows) {
  for (const DType dtype : {DType::int8, DType::float16, DType::float32, DType::float64}) {
    for (const std::int64_t columns : {2, 3, 7, 1361, 2049}) {
      for (const Strides& strides : {Strides{1, 3}, Strides{columns, -1}, Strides{1, -3}}) {
        for (const std::int64_t rows : {1, 3}) {
          Scenario scenario(path_of(Operator::mul, dtype), {rows, columns});
          scenario.inputs[1].strides = strides;
          scenario.place_apart();
          ASSERT_TRUE(Expectation(scenario).holds_everywhere(1));
        }
      }
    }
  }
}

TEST(Rows, T5_GapsInEveryOperand) {
  for (const DTypePath& path : all_paths()) {
    const auto is_wide = [](DType dtype) { return size_of(dtype) >= narrowest_strided_input; };
    if (path.element == nullptr || !std::ranges::all_of(path.inputs, is_wide)) continue;
    const std::int64_t fewest = widest_vector_bytes / size_of(path.result);
    for (const std::int64_t columns : {fewest - 1, fewest, fewest + 1, fewest + 15}) {
      for (const auto& [in_place, step] : {std::pair{false, 2}, {false, 3}, {true, 2}, {true, 3}}) {
        Scenario scenario(path, {3, columns});
        scenario.out.strides = {step * columns + 1, step};
        for (Placement& input : scenario.inputs) {
          input.strides = in_place ? scenario.out.strides : Strides{2 * columns, -2};
        }
        scenario.place_apart();
        if (in_place) scenario.out.start = scenario.inputs[0].start;
        ASSERT_EQ(plans_of(scenario).tiles.buffered.none(), columns >= fewest);
        ASSERT_TRUE(Expectation(scenario).holds_everywhere(1));
      }
    }
  }
}

// The widths whose buffers have the most padding, in the large kind of tile.
TEST(Tiles, T2_NarrowTransposedInputs) {
  for (const std::int64_t columns : {65, 81, 113, 128}) {
    Scenario scenario(path_of(Operator::mul, DType::int32), {1500, columns});
    scenario.inputs[1].strides = {1, 1500};
    ASSERT_EQ(plans_of(scenario).tiles.buffered, 0b100U);
    ASSERT_TRUE(Expectation(scenario).holds_on({}));
  }
}

TEST(Tiles, T2_AllInputsTransposedOrStrided) {
  for (const DTypePath& path : all_paths()) {
    if (path.inputs.empty() || verify::is_eye(path.op)) continue;
    for (const Strides& strides : {Strides{1, 70}, Strides{600, 2}, Strides{-900, -3}}) {
      Scenario scenario(path, {70, 299});
      for (Placement& input : scenario.inputs) {
        std::copy(strides.begin(), strides.end(), input.strides.end() - 2);
      }
      scenario.place_apart();
      ASSERT_TRUE(Expectation(scenario).holds_everywhere(1));
    }
  }
}

constexpr std::array float_dtypes{DType::float32, DType::float16, DType::bfloat16};

// Whether a backend that can spread and transpose in its microkernel is left to do so.
bool is_done_in_registers(const Scenario& scenario) {
  const TilePlan plan = plans_of(scenario, 1, {.spreads = true, .transposes = true}).tiles;
  return plan.buffered.none() && !plan.coalesced;
}

// Each length of a row has its own shuffles, and the last group of rows may overlap the one before.
TEST(Registers, T4_AColumnSpreadAlongShortRows) {
  for (const DType dtype : float_dtypes) {
    const std::int64_t fewest = shortest_overlapped_run / size_of(dtype);
    for (std::int64_t columns = 2; columns <= most_spread_columns; ++columns) {
      for (const std::int64_t rows : {fewest - 1, fewest, fewest + 1, fewest + 31}) {
        for (const std::size_t input : {0U, 1U}) {
          Scenario scenario(path_of(Operator::mul, dtype), {2, rows, columns});
          // A gap keeps the slices apart.
          scenario.inputs[input] = {dtype, {2, rows, 1}, {rows + 1, 1, 1}};
          scenario.place_apart(columns % 3);
          ASSERT_EQ(is_done_in_registers(scenario), rows >= fewest) << scenario.describe();
          ASSERT_TRUE(Expectation(scenario).holds_everywhere(1));
          scenario.out.start = scenario.inputs[1 - input].start;
          ASSERT_TRUE(Expectation(scenario).holds_everywhere(1));
        }
      }
    }
  }
}

// Around whole patches and whole bands, and with gaps after the rows of every operand.
TEST(Registers, T4_ATransposedInput) {
  for (const DType dtype : float_dtypes) {
    const std::int64_t fewest = shortest_overlapped_run / size_of(dtype);
    for (const std::int64_t columns : {fewest - 1, fewest, fewest + 1, fewest + 31}) {
      for (const std::int64_t rows : {32, 33, 39, 70}) {
        for (const std::size_t input : {0U, 1U}) {
          Scenario scenario(path_of(Operator::mul, dtype), {2, rows, columns});
          const std::int64_t slice = (rows + 2) * (columns + 2);
          scenario.inputs[input].strides = {slice, 1, input == 0 ? rows + 1 : -rows};
          scenario.inputs[1 - input].strides = {slice, columns + 2, 1};
          scenario.out.strides = {slice, columns + 1, 1};
          scenario.place_apart(rows % 3);
          ASSERT_EQ(is_done_in_registers(scenario), columns >= fewest) << scenario.describe();
          ASSERT_TRUE(Expectation(scenario).holds_everywhere(1));
          scenario.out = scenario.inputs[1 - input];
          ASSERT_FALSE(is_done_in_registers(scenario));
          ASSERT_TRUE(Expectation(scenario).holds_everywhere(1));
        }
      }
    }
  }
}

TEST(Registers, F4_OnSeveralThreads) {
  for (const DType dtype : float_dtypes) {
    Scenario spread(path_of(Operator::mul, dtype), {90001, 3});
    spread.inputs[1] = {dtype, {90001, 1}};
    Scenario transposed(path_of(Operator::mul, dtype), threaded_shape);
    transposed.inputs[1].strides = {1, threaded_shape[0]};
    for (const Scenario& scenario : {spread, transposed}) {
      ASSERT_TRUE(is_done_in_registers(scenario));
      ASSERT_TRUE(Expectation(scenario).holds_everywhere(2));
    }
  }
}

TEST(Registers, LeaveToABufferWhatItDoesBetter) {
  const auto by = [](const Shape& out, const Shape& b, const Strides& strides) {
    Scenario scenario(path_of(Operator::mul, DType::float32), out);
    scenario.inputs[1] = {DType::float32, b, strides};
    scenario.place_apart();
    return scenario;
  };
  const std::int64_t streamed = streaming_bytes() / 16;
  for (const Scenario& scenario :
       {by({9, 100, 3}, {100, 1}, {1, 1}), by({9, 70, 70}, {70, 70}, {1, 70}),
        by({streamed, 2}, {streamed, 1}, {1, 1}), by({70, 1024}, {70, 1024}, {1, 70}),
        by({1200, 1200}, {1200, 1200}, {1, 1200})}) {
    EXPECT_FALSE(is_done_in_registers(scenario)) << scenario.describe();
  }
}

TEST(Tiles, T2_ManyShortDimensionsInsideALongOne) {
  Scenario scenario(path_of(Operator::mul, DType::int16), {2, 700, 3, 2, 2, 3});
  scenario.inputs[1] = {DType::int16, {700, 3, 1, 2, 1}};
  ASSERT_TRUE(plans_of(scenario).tiles.coalesced);
  ASSERT_TRUE(Expectation(scenario).holds_everywhere(1));
}

// A slice is some whole tiles and a part of one. The second slice has another row.
TEST(Tiles, T4_RowsThatRepeatDownASlice) {
  for (const DTypePath& path : all_paths()) {
    const bool is_gather = path.op == Operator::interleaved_mrope;
    if (path.op != Operator::mul && !is_gather) continue;
    for (const std::int64_t columns : {3, 17, 127}) {
      const std::int64_t rows = (33 << 10) / columns / size_of(path.inputs[0]) + 1;
      Scenario scenario(path, {2, rows, columns});
      if (!is_gather) scenario.inputs[1] = {path.inputs[1], {2, 1, columns}};
      scenario.place_apart(1);
      ASSERT_TRUE(is_gather || plans_of(scenario).tiles.repeats_rows) << scenario.describe();
      ASSERT_TRUE(Expectation(scenario).holds_everywhere(1));
      if (columns != 17 || scenario.out.dtype != scenario.inputs[0].dtype) continue;
      scenario.out.start = scenario.inputs[0].start;
      ASSERT_TRUE(Expectation(scenario).holds_everywhere(1));
    }
  }
}

TEST(FastPath, GatherWithSectionsThatEndAroundItsRow) {
  constexpr std::int64_t endless = std::numeric_limits<std::int64_t>::max();
  const std::array<std::int64_t, 6> lengths{0, 1, 10, 11, 12, endless};
  for (const DType dtype : {DType::int8, DType::int64}) {
    for (const std::int64_t columns : {1, 2, 31, 32, 33, 34}) {
      for (std::size_t i = 0; i < lengths.size() * lengths.size(); ++i) {
        Scenario scenario(path_of(Operator::interleaved_mrope, dtype), {1, columns});
        scenario.operation.sections = {0, lengths[i / lengths.size()], lengths[i % lengths.size()]};
        ASSERT_TRUE(Expectation(scenario).holds_everywhere(1));
      }
    }
  }
}

// Rows around the widths of the vectors, in blocks around few_rows_bytes.
TEST(FastPath, T4_GatherOfFewRows) {
  for (const DType dtype : {DType::int8, DType::int16, DType::int32, DType::int64}) {
    for (const std::int64_t row_bytes : {24, 64, 72, 248, 256}) {
      const std::int64_t d = row_bytes / size_of(dtype);
      for (const std::int64_t s : {1, 2, 8, 9}) {
        // Of a batch and of a row: dense, with gaps, reversed, repeated, and unevenly spaced.
        for (const auto& [batch, row] :
             {std::pair{s * d, d}, {2 * s * d, 2 * d}, {-s * d, -d}, {0, 0}, {s * d + 1, d}}) {
          for (const Sections& sections : {Sections{0, d / 4, d / 4}, Sections{0, d / 3, d / 7}}) {
            Scenario scenario(path_of(Operator::interleaved_mrope, dtype), {2, s, d});
            scenario.operation.sections = sections;
            scenario.inputs[0].strides = {4 * s * d, batch, row, 1};
            scenario.place_apart(1);
            ASSERT_TRUE(Expectation(scenario).holds_everywhere(1));
            scenario.out.start = scenario.inputs[0].start;
            ASSERT_TRUE(Expectation(scenario).holds_everywhere(1));
          }
        }
      }
    }
  }
}

// The columns pass through a buffer 96 at a time, and the largest of these calls outgrow it.
TEST(FastPath, T2_GatherFromColumnsIntoRows) {
  for (const std::int64_t d : {1, 48, 96, 97, 200}) {
    for (const std::int64_t s : {2, 15, 64}) {
      Scenario scenario(path_of(Operator::interleaved_mrope, DType::int32), {2, s, d});
      scenario.operation.sections = {0, 40, 13};
      scenario.inputs[0].strides = {2 * d * s, d * s, 1, s};
      ASSERT_TRUE(Expectation(scenario).holds_everywhere(1));
    }
  }
}

TEST(FastPath, T4_GatherOverPlanesThatOverlap) {
  constexpr std::int64_t s = 9;
  constexpr std::int64_t d = 64;
  for (const Strides& strides : {Strides{d, 1}, Strides{1, s}}) {
    for (const std::int64_t apart : {std::int64_t{0}, std::int64_t{1}, s, s * d - 1, s * d}) {
      Scenario scenario(path_of(Operator::interleaved_mrope, DType::int32), {s, d});
      scenario.inputs[0].strides = {apart, strides[0], strides[1]};
      scenario.out.strides = strides;
      scenario.out.start = scenario.inputs[0].start;
      ASSERT_TRUE(Expectation(scenario).holds_everywhere(1));
    }
  }
}

struct StreamedLayout {
  Operator op;
  DType dtype;
  std::int64_t columns;
  std::int64_t gap_after_out_row;
  std::int64_t misalignment;  // in parts of an element
};

TEST(Streaming, F4_OutputsBeyondTheCache) {
  constexpr Operator gather = Operator::interleaved_mrope;
  constexpr std::array layouts{
      // Coalesced.
      StreamedLayout{Operator::mul, DType::int16, 3, 0, 1},
      // Rows that are neighbours share a vector.
      StreamedLayout{Operator::mul, DType::int16, 77, 0, 3},
      StreamedLayout{Operator::mul, DType::int64, 19, 0, 0},
      StreamedLayout{gather, DType::int64, 40, 0, 1},
      // Rows that are apart: whole lines, long and ragged, and too short to stream.
      StreamedLayout{gather, DType::int32, 32, 16, 0},
      StreamedLayout{Operator::mul, DType::int32, 5003, 2, 1},
      StreamedLayout{Operator::mul, DType::int64, 41, 1, 0},
      // Elements that straddle every vector boundary, and that do not.
      StreamedLayout{Operator::mul, DType::complex64, 5003, 0, 1},
      StreamedLayout{Operator::mul, DType::complex64, 5003, 0, 2},
      StreamedLayout{Operator::eye, DType::int64, 5003, 0, 1},
      StreamedLayout{Operator::eye, DType::int64, 3, 0, 0},
  };
  for (const StreamedLayout& layout : layouts) {
    const DTypePath& path = path_of(layout.op, layout.dtype);
    const std::int64_t tensors = layout.op == Operator::eye ? 1 : layout.op == gather ? 4 : 3;
    const std::int64_t rows =
        streaming_bytes() / tensors / size_of(layout.dtype) / layout.columns + 1;
    Scenario scenario(path, {rows, layout.columns});
    scenario.out.strides[0] += layout.gap_after_out_row;
    if (!scenario.inputs.empty()) {
      // A gap in an input keeps the rows from merging.
      Strides& strides = scenario.inputs[0].strides;
      for (std::size_t axis = 0; axis + 1 < strides.size(); ++axis) {
        strides[axis] += strides[axis] / layout.columns;
      }
    }
    scenario.place_apart(layout.misalignment);
    ASSERT_TRUE(layout.op != Operator::mul || plans_of(scenario).call.stream);
    const Expectation expectation(scenario);
    ASSERT_TRUE(expectation.holds_on({{}, 1}));
    // The instruction set before the fastest often has narrower vectors.
    const auto is_older = [](const Backend& each) {
      return !Backend().name().starts_with(each.name().substr(0, each.name().find('_')));
    };
    const auto older = std::find_if(backends().rbegin(), backends().rend(), is_older);
    ASSERT_TRUE(expectation.holds_on({*older, 2}));
  }
}

}  // namespace
}  // namespace exactops::test

#include "cases.hpp"

#include <array>
#include <cmath>
#include <functional>

#include "core/dtypes.hpp"
#include "core/text.hpp"
#include "verify/signature/signature.hpp"

namespace exactops::bench {
namespace {

using Cases = std::vector<Case>;

// Of all of a call's tensors together.
constexpr std::int64_t l1_bytes = 18 << 10;
constexpr std::int64_t l2_bytes = 288 << 10;
constexpr std::int64_t memory_bytes = 144 << 20;

constexpr std::array float_types{DType::float32, DType::float16, DType::bfloat16};

Layout dense(DType dtype, const Shape& shape) {
  return {dtype, shape, View(nullptr, dtype, shape).strides()};
}

struct Path {
  Operator op;
  std::vector<DType> dtypes;
  Float64Rule rule = Float64Rule::ieee;
};

Case make(std::string_view group, const Path& path, std::string_view detail,
          const std::vector<Shape>& shapes) {
  Case made{{}, {path.op, {24, 20, 20}}, path.rule, {}, {}};
  std::vector<TensorType> types;
  if (!verify::is_eye(path.op))
    types = verify::signature_of({path.op})->input_types(path.dtypes, shapes);
  for (const TensorType& type : types) made.inputs.push_back(dense(type.dtype, type.shape));
  const TensorType result =
      verify::signature_of(made.operation)->result_type(types, {path.dtypes[0], shapes[0]});
  made.out = dense(result.dtype, result.shape);
  made.name = fmt::format("{}/{}/{}{}/{}", group, verify::operator_info(path.op).name,
                          join(path.dtypes, name_of, ","),
                          path.rule == Float64Rule::kernel ? "-kernel" : "", detail);
  return made;
}

std::vector<Path> all_paths() {
  std::vector<Path> paths;
  for (const DType a : all_dtypes) {
    paths.push_back({Operator::mul, {a}});
    for (const DType b : all_dtypes) {
      if (a != b && mul_result_type(a, b)) paths.push_back({Operator::mul, {a, b}});
    }
  }
  paths.push_back({Operator::mul, {DType::float64}, Float64Rule::kernel});
  paths.push_back({Operator::inv, {DType::int32}});
  for (const Operator op : {Operator::inv, Operator::atan_grad}) {
    for (const DType dtype : float_types) paths.push_back({op, {dtype}});
  }
  for (const Operator op : {Operator::interleaved_mrope, Operator::eye, Operator::eye_diagonal}) {
    for (const DType dtype : all_dtypes) paths.push_back({op, {dtype}});
  }
  return paths;
}

Case contiguous(std::string_view group, const Path& path, std::string_view detail,
                std::int64_t bytes) {
  const std::int64_t size = info(path.dtypes[0]).size;
  if (verify::is_eye(path.op)) {
    const auto side = static_cast<std::int64_t>(std::sqrt(bytes / size));
    return make(group, path, detail, {{side, side}});
  }
  if (path.op == Operator::interleaved_mrope)
    return make(group, path, detail, {{3, bytes / size / 4 / 64, 64}});
  const std::int64_t each = path.dtypes.size() == 2 ? size + info(path.dtypes[1]).size + 4
                                                    : size * (path.op == Operator::inv ? 2 : 3);
  return make(group, path, detail, {{bytes / each}});
}

Case broadcast(std::string_view group, const std::vector<DType>& dtypes, const Shape& a,
               const Shape& b) {
  const auto text = [](const Shape& shape) { return join(shape, std::identity(), "x"); };
  return make(group, {Operator::mul, dtypes}, fmt::format("{} by {}", text(a), text(b)), {a, b});
}

void add_network_shapes(Cases& cases) {
  const auto add = [&](const std::vector<DType>& dtypes, const Shape& a, const Shape& b) {
    cases.push_back(broadcast("network", dtypes, a, b));
  };
  for (const DType dtype : float_types) {
    add({dtype}, {4, 256, 11008}, {4, 256, 11008});
    add({dtype}, {8, 1, 13696}, {8, 1, 13696});
    add({dtype}, {1, 77, 1024}, {1});
    add({dtype}, {1, 40, 64, 128}, {1, 1, 64, 128});
    add({dtype}, {256, 16, 2, 32}, {256, 16, 1, 32});
    add({dtype}, {32768, 1}, {32});
    add({dtype}, {8, 74, 1}, {8, 1, 74});
  }
  add({DType::float16, DType::float32}, {1, 64, 5120}, {1, 64, 1});
}

// An output much larger than its inputs, or a factor for each channel.
void add_broadcasts(Cases& cases) {
  for (const auto& [a, b] : {std::pair<Shape, Shape>{{2048, 1}, {64}},
                             {{512, 1}, {200}},
                             {{8, 64, 14, 14}, {1, 64, 1, 1}},
                             {{2, 512, 7, 7}, {1, 512, 1, 1}},
                             {{4, 128, 56, 56}, {1, 128, 1, 1}}}) {
    cases.push_back(broadcast("broadcast", {DType::float32}, a, b));
  }
}

// A column by a row, across the lengths at which the loop changes.
void add_row_lengths(Cases& cases) {
  for (const std::int64_t length : {8, 12, 16, 17, 24, 32, 40, 64, 100, 128, 200, 256}) {
    cases.push_back(broadcast("rows", {DType::float32}, {32768, 1}, {length}));
  }
}

// From 1 to 256 MiB in all, across the size at which the output starts to bypass the cache.
void add_size_scan(Cases& cases) {
  const Path mul{Operator::mul, {DType::float32}};
  for (const std::int64_t mib : {1, 2, 4, 8, 12, 16, 20, 24, 32, 48, 64, 128, 256}) {
    const std::int64_t elements = (mib << 20) / 4;
    cases.push_back(make("scan", mul, fmt::format("tensor {} MiB", mib), {{elements / 3}}));
    const std::vector<Shape> by_scalar{{elements / 2}, {1}};
    cases.push_back(make("scan", mul, fmt::format("scalar {} MiB", mib), by_scalar));
    cases.push_back(make("scan", mul, fmt::format("scalar-then-read {} MiB", mib), by_scalar));
    cases.back().reads_output = true;
  }
}

// From 12 to 27 MiB in all, which fits the last-level cache only if others leave it to us.
void add_cache_sized_calls(Cases& cases) {
  for (const Operator op : {Operator::mul, Operator::inv, Operator::atan_grad}) {
    for (const std::int64_t elements : {1600000, 2000000, 2300000}) {
      cases.push_back(
          make("cache-sized", {op, {DType::float32}}, std::to_string(elements), {{elements}}));
    }
    cases.push_back(make("cache-sized", {op, {DType::float16}}, "1x256x16384", {{1, 256, 16384}}));
  }
}

void add_awkward_layouts(Cases& cases) {
  for (const DType dtype : {DType::float32, DType::float16}) {
    const Path mul{Operator::mul, {dtype}};
    for (std::int64_t inner = 2; inner <= 8; ++inner) {
      const std::int64_t rows = 200000 / inner;
      cases.push_back(
          make("awkward", mul, fmt::format("inner {} by a row", inner), {{rows, inner}, {inner}}));
      cases.push_back(make("awkward", mul, fmt::format("inner {} by a column", inner),
                           {{rows, inner}, {rows, 1}}));
    }
    for (const Shape& shape : {Shape{3529, 17}, Shape{85, 700}, Shape{17142, 700}}) {
      cases.push_back(make("awkward", mul, fmt::format("ragged {}x{} by a row", shape[0], shape[1]),
                           {shape, {shape[1]}}));
    }
    const auto add = [&](std::string_view detail, const Shape& shape, const Strides& strides) {
      cases.push_back(make("awkward", mul, detail, {shape}));
      cases.back().inputs[1].strides = strides;
    };
    add("transposed 300x211", {300, 211}, {1, 300});
    add("transposed 1024x1024", {1024, 1024}, {1, 1024});
    add("transposed 3001x4003", {3001, 4003}, {1, 3001});
    add("transposed 48x128x96", {48, 128, 96}, {12288, 1, 128});
    for (const std::int64_t elements : {20000, 2000000}) {
      add(fmt::format("every second of {}", elements), {elements}, {2});
      add(fmt::format("reversed {}", elements), {elements}, {-1});
    }
    add("every second of 40000 in all three", {40000}, {2});
    cases.back().inputs[0].strides = cases.back().out.strides = {2};
  }
}

void add_gathers(Cases& cases) {
  constexpr std::int64_t d = 64;
  for (const std::int64_t s : {1, 16, 256, 4096, 32768}) {
    const auto add = [&](DType dtype, std::string_view layout, const Shape& shape) -> Case& {
      return cases.emplace_back(make("gather", {Operator::interleaved_mrope, {dtype}},
                                     fmt::format("{} {}", layout, s), {shape}));
    };
    for (const DType dtype : {DType::float32, DType::bfloat16}) {
      add(dtype, "contiguous", {3, s, d});
      add(dtype, "vllm", {3, s, d}).inputs[0].strides = {2 * s * d, 2 * d, 1};
    }
    Case& transformers = add(DType::float32, "transformers", {3, 1, s, d});
    transformers.inputs[0].strides = {d * s, d * s, 1, s};
    transformers.out.strides = {d * s, 1, s};
    transformers.in_place = true;
    if (s > 1) {
      add(DType::float32, "transposing", {3, 1, s, d}).inputs[0].strides = {d * s, d * s, 1, s};
    }
  }
}

void add_eyes(Cases& cases) {
  for (const Operator op : {Operator::eye, Operator::eye_diagonal}) {
    for (const Shape& shape :
         {Shape{8, 8}, Shape{4096, 8, 8}, Shape{1000, 700}, Shape{4096, 4096}}) {
      cases.push_back(
          make("eye", {op, {DType::float32}}, join(shape, std::identity(), "x"), {shape}));
    }
  }
}

void add_special_values(Cases& cases, const Path& path) {
  for (const auto& [values, detail] :
       {std::pair{Values::ordinary, "ordinary"}, std::pair{Values::zeros, "zeros"},
        std::pair{Values::nans, "nans"}, std::pair{Values::infinities, "infinities"},
        std::pair{Values::subnormals, "subnormals"}}) {
    cases.emplace_back(contiguous("special", path, detail, l2_bytes)).values = values;
  }
}

}  // namespace

Cases path_cases() {
  Cases cases;
  for (const Path& path : all_paths()) cases.push_back(contiguous("paths", path, "L1", l1_bytes));
  return cases;
}

Cases suite_cases() {
  Cases cases;
  for (const Path& path : all_paths()) {
    cases.push_back(contiguous("contiguous", path, "L1", l1_bytes));
    cases.push_back(contiguous("contiguous", path, "L2", l2_bytes));
    cases.push_back(contiguous("contiguous", path, "memory", memory_bytes));
    const bool moves_bits = verify::is_eye(path.op) || path.op == Operator::interleaved_mrope;
    const DType dtype = path.dtypes[0];
    if (path.dtypes.size() == 1 &&
        (dtype == DType::float32 || (dtype == DType::float16 && !moves_bits))) {
      cases.push_back(contiguous("scaling", path, "memory x10", 10 * memory_bytes));
    }
    if (!moves_bits || dtype == DType::float32) {
      const Shape sixteen = path.op == Operator::interleaved_mrope ? Shape{3, 1, 16} : Shape{4, 4};
      cases.push_back(make("small", path, "16", {sixteen}));
    }
    if (!moves_bits && dtype >= DType::float16 && path.dtypes.size() == 1)
      add_special_values(cases, path);
  }
  add_network_shapes(cases);
  add_broadcasts(cases);
  add_row_lengths(cases);
  add_size_scan(cases);
  add_cache_sized_calls(cases);
  add_awkward_layouts(cases);
  add_gathers(cases);
  add_eyes(cases);
  return cases;
}

}  // namespace exactops::bench

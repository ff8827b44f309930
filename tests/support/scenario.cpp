#include "support/scenario.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "core/sizes.hpp"
#include "core/text.hpp"
#include "verify/generate/values.hpp"

namespace exactops::test {
namespace {

// How far the elements reach below and above element [0, ..., 0], in elements.
std::pair<std::int64_t, std::int64_t> reach_of(const Placement& tensor) {
  std::pair<std::int64_t, std::int64_t> reach;
  for (std::size_t axis = 0; axis < tensor.shape.size(); ++axis) {
    if (tensor.shape[axis] == 0) return {};
    const std::int64_t distance = (tensor.shape[axis] - 1) * tensor.strides[axis];
    (distance < 0 ? reach.first : reach.second) += std::abs(distance);
  }
  return reach;
}

// Hard values of the dtype, repeated with a period that no row or vector shares.
void fill(std::byte* memory, std::int64_t bytes, DType dtype, std::uint64_t seed) {
  constexpr std::int64_t period = 2003;
  const verify::ElementType type(dtype == DType::boolean && seed % 2 == 0 ? DType::int8 : dtype);
  const std::int64_t elements = bytes / size_of(dtype);
  verify::Random random(seed, 0);
  for (std::int64_t i = 0; i < std::min(elements, period); ++i) {
    type.store(memory, i, verify::draw_pair(type, type, verify::Data::hard, random)[0]);
  }
  for (std::int64_t i = period; i < elements; i += period) {
    std::copy_n(memory, std::min(period, elements - i) * size_of(dtype),
                memory + i * size_of(dtype));
  }
}

// Each input draws the same pairs, and keeps its own side of them.
void fill_with_lone_hard_pairs(std::byte* memory, const Scenario& scenario, std::size_t input,
                               std::uint64_t seed) {
  constexpr std::uint64_t period = 331;
  const std::array types{verify::ElementType(scenario.inputs.front().dtype),
                         verify::ElementType(scenario.inputs.back().dtype)};
  verify::Random random(seed, 0);
  for (std::int64_t i = 0; i < scenario.inputs[input].bytes() / size_of(types[input].dtype); ++i) {
    const auto data =
        (magnitude(i) + seed) % period == 0 ? verify::Data::hard : verify::Data::ordinary;
    types[input].store(memory, i, verify::draw_pair(types[0], types[1], data, random)[input]);
  }
}

}  // namespace

Placement::Placement(DType element, const Shape& sizes)
    : Placement(element, sizes, View(nullptr, element, sizes).strides()) {}

Placement::Placement(DType element, const Shape& sizes, const Strides& steps)
    : dtype(element), shape(sizes), strides(steps) {}

std::int64_t Placement::bytes() const {
  const auto [below, above] = reach_of(*this);
  return shape.element_count() == 0 ? 0 : (below + above + 1) * size_of(dtype);
}

View Placement::view_in(std::byte* memory) const {
  return {memory + start + reach_of(*this).first * size_of(dtype), dtype, shape, strides};
}

Scenario::Scenario(const DTypePath& of, const Shape& shape)
    : path(of), operation{of.op, {5, 7, 4}, verify::is_eye(of.op) ? 1 : 0}, out(of.result, shape) {
  std::vector<std::int64_t> sizes(shape.begin(), shape.end());
  if (path.op == Operator::interleaved_mrope) sizes.insert(sizes.begin(), 3);
  for (const DType dtype : path.inputs) inputs.emplace_back(dtype, sizes);
  place_apart();
}

void Scenario::place_apart(std::int64_t gap) {
  std::int64_t next = 64;
  const auto place = [&](Placement& tensor) {
    tensor.start = next + gap * info(tensor.dtype).part_size;
    next = divide_up(tensor.start + tensor.bytes(), 64) * 64 + 64;
  };
  std::for_each(inputs.begin(), inputs.end(), place);
  place(out);
}

std::int64_t Scenario::bytes() const {
  std::int64_t end = out.start + out.bytes();
  for (const Placement& input : inputs) end = std::max(end, input.start + input.bytes());
  return end + 64;
}

std::string Scenario::describe() const {
  const auto text = [](const Placement& tensor) {
    return fmt::format("{} {} strides {} at byte {}", name_of(tensor.dtype),
                       bracketed(tensor.shape), bracketed(tensor.strides), tensor.start);
  };
  return fmt::format(
      "{}{}, sections {}, offset {}\n  in:  {}\n  out: {}", verify::operator_info(path.op).name,
      path.rule == Float64Rule::kernel ? " (kernel rule)" : "", bracketed(operation.sections),
      operation.offset, join(inputs, text, "\n  in:  "), text(out));
}

void Scenario::run(std::byte* memory, const Options& options) const {
  std::vector<ConstView> views;
  for (const Placement& input : inputs) views.push_back(input.view_in(memory));
  run_library(operation, views, out.view_in(memory), {options.backend, options.threads, path.rule});
}

Expectation::Expectation(const Scenario& scenario, std::uint64_t seed, Filling filling)
    : scenario_(scenario), before_(DType::uint8, {scenario.bytes()}), after_(DType::uint8, {0}) {
  std::memset(before_.data(), 0xA5, static_cast<std::size_t>(scenario.bytes()));
  std::vector<ConstView> inputs;
  for (const Placement& input : scenario.inputs) {
    std::byte* const memory = bytes_of(before_) + input.start;
    if (filling == Filling::hard) {
      fill(memory, input.bytes(), input.dtype, seed + 2 * inputs.size());
    } else {
      fill_with_lone_hard_pairs(memory, scenario, inputs.size(), seed);
    }
    inputs.push_back(input.view_in(bytes_of(before_)));
  }
  // Reading from one copy and writing to another is T4's "as if all inputs were read first".
  after_ = fresh_memory();
  run_reference(scenario.path, scenario.operation, inputs, scenario.out.view_in(bytes_of(after_)));
}

Tensor Expectation::fresh_memory() const {
  Tensor memory(DType::uint8, before_.shape());
  std::memcpy(memory.data(), before_.data(), static_cast<std::size_t>(before_.shape()[0]));
  return memory;
}

testing::AssertionResult Expectation::is_met_by(const Tensor& memory,
                                                const Options& options) const {
  const auto expected = after_.elements<std::uint8_t>();
  const auto actual = memory.elements<std::uint8_t>();
  if (std::memcmp(expected.data(), actual.data(), expected.size()) == 0)
    return testing::AssertionSuccess();
  const auto [wanted, found] = std::mismatch(expected.begin(), expected.end(), actual.begin());
  return testing::AssertionFailure() << fmt::format(
             "{}\nbackend {}, threads {}: byte {} is {:02X}, not {:02X}", scenario_.describe(),
             options.backend.name(), options.threads, wanted - expected.begin(), *found, *wanted);
}

testing::AssertionResult Expectation::holds_on(const Options& options) const {
  Tensor memory = fresh_memory();
  scenario_.run(bytes_of(memory), options);
  return is_met_by(memory, options);
}

testing::AssertionResult Expectation::holds_everywhere(int threads) const {
  for (const Backend& backend : backends()) {
    if (auto result = holds_on({backend, threads}); !result) return result;
  }
  return testing::AssertionSuccess();
}

}  // namespace exactops::test

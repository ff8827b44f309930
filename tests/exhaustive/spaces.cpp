#include <algorithm>

#include <fmt/format.h>

#include "oracles.hpp"
#include "space.hpp"
#include "structured.hpp"

namespace exhaustive {
namespace {

using exactops::DType;

constexpr std::uint64_t structured_cases = 1'000'000'000;

// Adding the low half of a case's number to its high half makes both operands differ from lane to
// lane, and still meets each pair once.
template <class Bits>
void enumerate(Block& block, std::uint64_t first) {
  const auto start = static_cast<std::uint32_t>(first);
  for (std::uint32_t i = 0; i < block_cases; ++i) {
    const std::uint32_t number = start + i;
    block.a.set(i, static_cast<Bits>(number));
    if constexpr (sizeof(Bits) < sizeof(number)) {
      block.b.set(i, static_cast<Bits>(number + (number >> 8 * sizeof(Bits))));
    }
  }
}

const char* name_of(Operation operation) {
  switch (operation) {
    case Operation::mul: return "mul";
    case Operation::mul_kernel_rule: return "mul-kernel";
    case Operation::inv: return "inv";
    case Operation::atan_grad: return "atan-grad";
    case Operation::narrow: return "narrow";
    case Operation::widen: return "widen";
  }
  return "";
}

}  // namespace

std::string Space::name() const {
  const bool ieee = operation == Operation::mul && input.format == binary64;
  return fmt::format("{}{}-{}", name_of(operation), ieee ? "-ieee" : "",
                     operation == Operation::narrow ? output.name : input.name);
}

std::uint64_t Space::size() const {
  if (cases == Cases::structured) return structured_cases;
  return 1ULL << 8 * input.bytes() * (is_binary() ? 2 : 1);
}

void Space::fill(Block& block, std::uint64_t number, std::uint64_t seed) const {
  const std::uint64_t first = number * block_cases;
  block.size = static_cast<std::size_t>(std::min<std::uint64_t>(block_cases, size() - first));
  if (cases == Cases::structured) return fill_structured(*this, Random(seed, number), block);
  switch (input.bytes()) {
    case 1: return enumerate<std::uint8_t>(block, first);
    case 2: return enumerate<std::uint16_t>(block, first);
    default: return enumerate<std::uint32_t>(block, first);
  }
}

std::vector<Space> all_spaces() {
  using enum Operation;
  using enum Cases;
  using Half = ProcessorOracle<binary16>;
  using Brain = ProcessorOracle<brain16>;
  using Single = ProcessorOracle<binary32>;
  const Type boolean{DType::boolean, "bool"};
  const Type int8{DType::int8, "int8"};
  const Type uint8{DType::uint8, "uint8"};
  const Type float16{DType::float16, "float16", binary16};
  const Type bfloat16{DType::bfloat16, "bfloat16", brain16};
  const Type float32{DType::float32, "float32", binary32};
  const Type float64{DType::float64, "float64", binary64};
  const Type complex32{DType::complex32, "complex32", binary16, 2};
  const Type complex64{DType::complex64, "complex64", binary32, 2};
  return {
      {mul, boolean, boolean, all, clamped_byte_products},
      {mul, int8, int8, all, wrapped_byte_products},
      {mul, uint8, uint8, all, wrapped_byte_products},
      {widen, float16, float32, all, Half::widen},
      {widen, bfloat16, float32, all, Brain::widen},
      {inv, float16, float16, all, Half::inv},
      {inv, bfloat16, bfloat16, all, Brain::inv},
      {narrow, float32, float16, all, Half::narrow},
      {narrow, float32, bfloat16, all, Brain::narrow},
      {inv, float32, float32, all, Single::inv},
      {mul, float16, float16, all, Half::mul},
      {mul, bfloat16, bfloat16, all, Brain::mul},
      {atan_grad, float16, float16, all, Half::atan_grad},
      {atan_grad, bfloat16, bfloat16, all, Brain::atan_grad},
      {mul, float32, float32, structured, Single::mul},
      {atan_grad, float32, float32, structured, Single::atan_grad},
      {mul, float64, float64, structured, ieee_products},
      {mul_kernel_rule, float64, float64, structured, kernel_rule_products},
      {mul, complex32, complex32, structured, Half::complex_mul},
      {mul, complex64, complex64, structured, Single::complex_mul},
  };
}

}  // namespace exhaustive

// What the tier checks: a list of input spaces, each with its oracle.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <exactops/dtype.hpp>

#include "block.hpp"

namespace exhaustive {

enum class Operation { mul, mul_kernel_rule, inv, atan_grad, narrow, widen };

struct Type {
  exactops::DType dtype;
  const char* name;
  // Of a part. Integers have none.
  std::optional<Format> format{};
  std::size_t parts = 1;

  [[nodiscard]] std::size_t part_bytes() const { return format ? format->bytes() : 1; }
  [[nodiscard]] std::size_t bytes() const { return parts * part_bytes(); }
};

// The cases are either every bit pattern of the operands, or a number of structured ones.
enum class Cases { all, structured };

struct Space {
  Operation operation;
  Type input;
  Type output;
  Cases cases;
  // Fills Block::expected.
  void (*oracle)(Block&);

  [[nodiscard]] bool is_binary() const {
    return operation == Operation::mul || operation == Operation::mul_kernel_rule ||
           operation == Operation::atan_grad;
  }
  [[nodiscard]] std::string name() const;
  [[nodiscard]] std::uint64_t size() const;
  // Sets the size and the operands of the space's block `number`.
  void fill(Block& block, std::uint64_t number, std::uint64_t seed) const;
};

std::vector<Space> all_spaces();

}  // namespace exhaustive

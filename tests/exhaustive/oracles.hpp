// The expected results, written from the rules and sharing no code with the library. Each function
// fills Block::expected from the block's operands.
#pragma once

#include "block.hpp"

namespace exhaustive {

// The processor's float32 arithmetic, on elements stored in `format`.
template <const Format& format>
struct ProcessorOracle {
  static void widen(Block& block);
  static void narrow(Block& block);
  static void inv(Block& block);
  static void mul(Block& block);
  static void complex_mul(Block& block);
  static void atan_grad(Block& block);
};

void wrapped_byte_products(Block& block);
void clamped_byte_products(Block& block);
void ieee_products(Block& block);

// Also adds to Block::coverage.
void kernel_rule_products(Block& block);

}  // namespace exhaustive

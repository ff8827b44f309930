#include <exactops/semantics/mul.hpp>

int main() {
  using exactops::bfloat16;
  constexpr bfloat16 product =
      exactops::semantics::mul(bfloat16::from_bits(0x3F83), bfloat16::from_bits(0x3FC0));
  return product.bits() == 0x3FC4 ? 0 : 1;
}

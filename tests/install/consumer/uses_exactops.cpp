#include <vector>

#include <exactops/exactops.hpp>

namespace eo = exactops;

int main() {
  // Enough to start threads.
  const std::vector x(1 << 20, eo::bfloat16::from_bits(0x7F00));
  const eo::Tensor inverse = eo::inv(eo::view(x, {1 << 20}), {.threads = 0});
  if (inverse.elements<eo::bfloat16>().back().bits() != 0x0040) return 1;
  // An Error keeps its type across the library's boundary.
  try {
    eo::backend("none");
  } catch (const eo::Error& error) {
    return error.code() == eo::ErrorCode::backend ? 0 : 1;
  }
  return 1;
}

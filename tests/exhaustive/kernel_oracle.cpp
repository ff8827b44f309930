// The eight lines of the float64 kernel rule, transcribed with the rule's own names.
#include <algorithm>
#include <bit>

#include "oracles.hpp"

namespace exhaustive {
namespace {

using std::uint64_t;
__extension__ using uint128 = unsigned __int128;

int leading_bit(uint128 x) {
  const auto high = static_cast<uint64_t>(x >> 64);
  return high != 0 ? 127 - std::countl_zero(high) : 63 - std::countl_zero(static_cast<uint64_t>(x));
}

uint64_t kernel_product(uint64_t a, uint64_t b, KernelCoverage& coverage) {
  const auto line = [&](std::size_t number, uint64_t result) {
    ++coverage.lines[number - 1];
    return result;
  };
  constexpr uint64_t infinity = binary64.infinity();
  constexpr uint64_t hidden = binary64.min_normal();
  const uint64_t s = (a ^ b) & binary64.sign_bit();
  a &= ~binary64.sign_bit();
  b &= ~binary64.sign_bit();
  const bool infinite = a == infinity || b == infinity;
  const bool zero = a == 0 || b == 0;
  if (a > infinity || b > infinity || (infinite && zero)) return line(1, binary64.nan());
  if (infinite) return line(2, s | infinity);
  if (zero) return line(3, 0);

  const uint64_t ma = a < hidden ? a : hidden + a % hidden;
  const uint64_t mb = b < hidden ? b : hidden + b % hidden;
  const int ea = std::max(1, static_cast<int>(a >> 52));
  const int eb = std::max(1, static_cast<int>(b >> 52));
  const uint128 P = uint128{ma} * mb;
  const int L = leading_bit(P);
  const int E = ea + eb + L - 1127;
  if (E >= 2047) return line(4, s | infinity);
  if (E <= -53) return line(5, 0);

  const int k = L - 52 + std::max(0, 1 - E);
  const auto T = static_cast<uint64_t>(k < 0 ? P << -k : P >> k);
  const uint64_t R = k > 0 ? static_cast<uint64_t>(P >> (k - 1)) & 1 : 0;
  if (E >= 1) return line(6, s | ((static_cast<uint64_t>(E - 1) << 52) + T + R));
  if (E <= -33) return line(7, s | (T + R));

  const int W = std::min(32, 51 + (E <= -17 ? E + 16 : E) - L % 16);
  const uint64_t low_bits = (1ULL << W) - 1;
  const uint64_t low_sum = (T & low_bits) + R;
  coverage.lost_carries += low_sum >> W;
  return line(8, s | (T & ~low_bits) | (low_sum & low_bits));
}

}  // namespace

void kernel_rule_products(Block& block) {
  for (std::size_t i = 0; i < block.size; ++i) {
    block.expected.set(
        i, kernel_product(block.a.get<uint64_t>(i), block.b.get<uint64_t>(i), block.coverage));
  }
}

}  // namespace exhaustive

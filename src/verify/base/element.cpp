#include "verify/base/element.hpp"

#include <array>

#include <fmt/format.h>

#include "core/float_state.hpp"

namespace exactops::verify {

double fp8_value(DType dtype, Bits element) {
  static constexpr auto widened = [] {
    std::array<std::array<Bits, 256>, fp8_dtypes.size()> table{};
    for (std::size_t k = 0; k < table.size(); ++k) {
      for (std::size_t bits = 0; bits < table[k].size(); ++bits) {
        table[k][bits] = detail::round_and_pack<detail::Binary64>(
            detail::unpack(fp8_format(fp8_dtypes[k]), static_cast<std::uint8_t>(bits)));
      }
    }
    return table;
  }();
  return std::bit_cast<double>(widened[index_of(dtype) - index_of(fp8_dtypes[0])][element & 0xFF]);
}

std::string ElementType::decimal(Bits element) const {
  if (dtype == DType::boolean && element <= 1) return element == 1 ? "true" : "false";
  if (!is_float()) return std::to_string(rank(element));
  const DefaultFloatState float_state;
  const auto text = [&](int index) -> std::string {
    const Bits bits = part(element, index);
    if (format.is_nan(bits)) return "nan";
    const double value = to_double(bits);
    // Enough digits to tell neighbours apart.
    if (part_bits <= 16) return fmt::format("{:.{}g}", value, dtype == DType::bfloat16 ? 4 : 5);
    return part_bits == 32 ? fmt::format("{}", static_cast<float>(value))
                           : fmt::format("{}", value);
  };
  if (parts == 1) return text(0);
  const std::string imaginary = text(1);
  return fmt::format("{}{}{}i", text(0), imaginary.starts_with('-') ? "" : "+", imaginary);
}

std::string ElementType::hex(Bits element) const {
  const auto text = [&](int index) {
    return fmt::format("{:0{}X}", part(element, index), part_bits / 4);
  };
  return parts == 1 ? text(0) : fmt::format("{}:{}", text(0), text(1));
}

}  // namespace exactops::verify

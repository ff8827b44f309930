#include "verify/base/element.hpp"

#include <fmt/format.h>

#include "core/float_state.hpp"

namespace exactops::verify {

std::string ElementType::decimal(Bits element) const {
  if (dtype == DType::boolean && element <= 1) return element == 1 ? "true" : "false";
  if (!is_float()) return std::to_string(rank(element));
  const DefaultFloatState float_state;
  const auto text = [&](int index) -> std::string {
    const Bits bits = part(element, index);
    if (format.is_nan(bits)) return "nan";
    const double value = to_double(bits);
    // Enough digits to tell neighbours apart.
    if (part_bits == 16) return fmt::format("{:.{}g}", value, dtype == DType::bfloat16 ? 4 : 5);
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

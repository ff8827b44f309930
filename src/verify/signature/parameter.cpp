#include "verify/signature/parameter.hpp"

#include <algorithm>

#include "core/sizes.hpp"
#include "core/text.hpp"

namespace exactops::verify {

std::string Parameter::shape_text() const {
  return join(
      axes, [](const AxisFormula& axis) { return axis.text; }, " ");
}

std::string scalar_text(const Scalar& value) {
  if (const auto* flag = std::get_if<bool>(&value)) return *flag ? "True" : "False";
  if (const auto* integer = std::get_if<std::int64_t>(&value)) return std::to_string(*integer);
  if (const auto* text = std::get_if<std::string>(&value)) return *text;
  const auto* const real = std::get_if<double>(&value);
  if (real == nullptr) return "None";
  const std::string digits = fmt::format("{}", *real);
  return digits.find_first_not_of("-0123456789") == digits.npos ? digits + ".0" : digits;
}

std::string scalar_id(const Scalar& value) {
  std::string id;
  for (const char c : scalar_text(value)) {
    // A plus separates one scalar from the next, and an exponent does not need it.
    if (c == '+') continue;
    id += c == '.' ? 'p' : c == '-' || is_identifier(std::string{'_', c}) ? c : '_';
  }
  return id;
}

std::int64_t NamedDimension::count() const {
  return sizes.listed.empty() ? (sizes.last - sizes.first) / sizes.step + 1
                              : std::ssize(sizes.listed);
}

std::int64_t NamedDimension::size_at(std::int64_t number) const {
  return sizes.listed.empty() ? sizes.first + number * sizes.step
                              : sizes.listed[static_cast<std::size_t>(number)];
}

std::int64_t NamedDimension::number_of(std::int64_t size) const {
  const std::vector<std::int64_t>& listed = sizes.listed;
  const std::int64_t number =
      listed.empty() ? divide_up(std::max(size, sizes.first) - sizes.first, sizes.step)
                     : std::lower_bound(listed.begin(), listed.end(), size) - listed.begin();
  return std::min(number, count() - 1);
}

}  // namespace exactops::verify

#include "verify/signature/axis.hpp"

#include <algorithm>

#include <exactops/shape.hpp>

#include "core/parse.hpp"
#include "core/text.hpp"

namespace exactops::verify {
namespace {

constexpr std::size_t longest_shape_text = 256;
// Sizes are computed in double, which is exact up to here and cannot wrap around beyond.
constexpr double largest_axis = 0x1p53;

double clamped(double size) { return std::clamp(size, -largest_axis, largest_axis); }

AxisFormula::Term parse_term(std::string_view text, std::string_view axis,
                             std::vector<std::string>& names) {
  AxisFormula::Term term;
  for (std::size_t begin = 0; begin <= text.size();) {
    const std::size_t end = std::min(text.find('*', begin), text.size());
    const std::string_view factor = text.substr(begin, end - begin);
    if (is_identifier(factor)) {
      const auto known = std::find(names.begin(), names.end(), factor);
      term.dimensions.push_back(static_cast<std::size_t>(known - names.begin()));
      if (known == names.end()) names.emplace_back(factor);
    } else if (const auto number = parse_number<std::uint32_t>(factor)) {
      term.factor = clamped(term.factor * *number);
    } else {
      refuse(ErrorCode::argument,
             "'{}' is not an axis. Write names and whole numbers, joined by +, - or * with no "
             "spaces, as in 2*D or Q+P-1",
             axis);
    }
    begin = end + 1;
  }
  std::sort(term.dimensions.begin(), term.dimensions.end());
  return term;
}

AxisFormula parse_axis(std::string_view text, std::vector<std::string>& names) {
  AxisFormula axis{std::string(text), {}};
  for (std::size_t begin = 0; begin <= text.size();) {
    const std::size_t end = std::min(text.find_first_of("+-", begin), text.size());
    axis.terms.push_back(parse_term(text.substr(begin, end - begin), text, names));
    if (begin != 0 && text[begin - 1] == '-') axis.terms.back().factor *= -1;
    begin = end + 1;
  }
  std::sort(axis.terms.begin(), axis.terms.end());
  return axis;
}

}  // namespace

std::int64_t AxisFormula::size(std::span<const std::int64_t> binding) const {
  double sum = 0;
  for (const Term& term : terms) {
    double product = term.factor;
    for (const std::size_t k : term.dimensions)
      product = clamped(product * static_cast<double>(binding[k]));
    sum += product;
  }
  return static_cast<std::int64_t>(clamped(sum));
}

std::vector<std::size_t> AxisFormula::dimensions() const {
  std::vector<std::size_t> all;
  for (const Term& term : terms) {
    for (const std::size_t k : term.dimensions) {
      if (std::find(all.begin(), all.end(), k) == all.end()) all.push_back(k);
    }
  }
  return all;
}

bool is_identifier(std::string_view text) {
  constexpr std::string_view digits = "0123456789";
  constexpr std::string_view characters =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789";
  return !text.empty() && digits.find(text[0]) == digits.npos &&
         text.find_first_not_of(characters) == text.npos;
}

std::vector<AxisFormula> parse_axes(std::string_view text, std::vector<std::string>& names) {
  if (text.size() > longest_shape_text)
    refuse(ErrorCode::argument, "it has more than {} characters", longest_shape_text);
  std::vector<AxisFormula> axes;
  for (const std::string_view word : split(text, " \t\r\n")) {
    if (!word.empty()) axes.push_back(parse_axis(word, names));
  }
  if (axes.size() > detail::max_rank)
    refuse(ErrorCode::argument, "it has more than {} axes", detail::max_rank);
  return axes;
}

}  // namespace exactops::verify

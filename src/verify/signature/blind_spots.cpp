#include "verify/signature/blind_spots.hpp"

#include <algorithm>
#include <array>

#include "verify/base/wording.hpp"

namespace exactops::verify {
namespace {

// About how many elements it takes to hold every edge value: in a broadcast input, and in the
// output of an operator for each of its inputs.
constexpr std::int64_t edges_in_an_input = 64;
constexpr std::int64_t edges_in_an_output = 128;

std::vector<std::string> elementwise_blind_spots(const Signature& signature,
                                                 const std::vector<TensorType>& inputs,
                                                 const TensorType& result, Data data) {
  const std::int64_t elements = count_of(result);
  std::vector<std::string> notes;
  for (std::size_t k = 0; k < inputs.size(); ++k) {
    const std::int64_t count = count_of(inputs[k]);
    if (count == elements || count >= edges_in_an_input) continue;
    notes.push_back(
        count == 1
            ? fmt::format("{} is one value, so a fault on another, such as 0 or NaN, cannot show.",
                          signature.inputs[k].name)
            : fmt::format("{} has {} values, too few to hold every edge.", signature.inputs[k].name,
                          count));
  }
  if (data == Data::ordinary) {
    notes.emplace_back(
        "Ordinary data cannot show a fault on subnormals, overflow, NaNs or limits.");
  } else if (elements < edges_in_an_output * std::ssize(inputs)) {
    notes.push_back(fmt::format("{} cannot hold every edge.", counted(elements, "element")));
  }
  return notes;
}

std::vector<std::string> gather_blind_spots(const Sections& sections, std::int64_t columns) {
  const std::int64_t height = sections[1];
  const std::int64_t width = sections[2];
  // How many of each plane's columns the row has, and how many the sections use.
  const std::array room{(columns + 1) / 3, columns / 3};
  const std::array used{std::min(height, room[0]), std::min(width, room[1])};
  std::vector<std::string> notes;
  if (used == std::array{std::min(width, room[0]), std::min(height, room[1])}) {
    notes.push_back(fmt::format("h equals w{}, so exchanging the two sections cannot show.",
                                height == width ? "" : " within these rows"));
  }
  if (used == room) {
    notes.emplace_back("The sections cover the whole row, so ignoring their bounds cannot show.");
  }
  return notes;
}

}  // namespace

std::vector<std::string> blind_spots(const Signature& signature,
                                     const std::vector<TensorType>& inputs,
                                     const TensorType& result, Data data) {
  if (signature.is_elementwise) return elementwise_blind_spots(signature, inputs, result, data);
  if (signature.attribute == Attribute::sections)
    return gather_blind_spots(signature.operation.sections, result.shape.back());
  const std::optional<Diagonal> diagonal = signature.diagonal(result.shape);
  if (!diagonal || diagonal->rows != diagonal->columns) return {};
  return {"The matrix is square, so exchanging rows and columns cannot show."};
}

}  // namespace exactops::verify

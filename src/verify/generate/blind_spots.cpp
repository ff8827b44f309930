#include "verify/generate/blind_spots.hpp"

#include <algorithm>

#include "verify/operations.hpp"
#include "verify/wording.hpp"

namespace exactops::verify {
namespace {

using Sentences = std::vector<std::string>;

void add_gather(const Sections& sections, std::int64_t columns, Sentences& notes) {
  // How many of each plane's columns the row has, and how many the sections use.
  const std::array room{(columns + 1) / 3, columns / 3};
  const std::array used{std::min(sections[1], room[0]), std::min(sections[2], room[1])};
  if (used == std::array{std::min(sections[2], room[0]), std::min(sections[1], room[1])}) {
    notes.push_back(fmt::format("h equals w{}, so exchanging the two sections cannot show.",
                                sections[1] == sections[2] ? "" : " within these rows"));
  }
  if (used == room) {
    notes.emplace_back("The sections cover the whole row, so ignoring their bounds cannot show.");
  }
}

void add_elementwise(const OperatorInfo& info, const std::vector<TensorType>& inputs,
                     std::int64_t elements, Data data, Sentences& notes) {
  for (std::size_t k = 0; k < inputs.size(); ++k) {
    const std::int64_t count = count_of(inputs[k]);
    const std::string_view name = info.signature.operands[k];
    if (count == elements || count >= 64) continue;
    notes.push_back(
        count == 1
            ? fmt::format("{} is one value, so a fault on another, such as 0 or NaN, cannot show.",
                          name)
            : fmt::format("{} has {} values, too few to hold every edge.", name, count));
  }
  if (data == Data::ordinary) {
    notes.emplace_back(
        "Ordinary data cannot show a fault on subnormals, overflow, NaNs or limits.");
  } else if (elements < (inputs.size() == 1 ? 128 : 256)) {
    notes.push_back(fmt::format("{} cannot hold every edge.", counted(elements, "element")));
  }
}

}  // namespace

std::vector<std::string> blind_spots(const Operation& operation,
                                     const std::vector<TensorType>& inputs,
                                     const TensorType& result, Data data) {
  const std::int64_t elements = count_of(result);
  if (elements == 0) return {"The output is empty, so no fault can show in it."};
  const OperatorInfo& info = operator_info(operation.op);
  Sentences notes;
  if (info.elementwise) {
    add_elementwise(info, inputs, elements, data, notes);
    return notes;
  }
  const std::int64_t columns = *(result.shape.end() - 1);
  if (info.attribute == Attribute::sections) {
    add_gather(operation.sections, columns, notes);
  } else if (*(result.shape.end() - 2) == columns) {
    notes.emplace_back("The matrix is square, so exchanging rows and columns cannot show.");
  }
  return notes;
}

}  // namespace exactops::verify

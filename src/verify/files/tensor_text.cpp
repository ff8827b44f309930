#include "verify/files/tensor_text.hpp"

#include <algorithm>

#include "core/chunks.hpp"
#include "core/text.hpp"
#include "verify/base/element.hpp"

namespace exactops::verify {
namespace {

// Stands for the indices that are left out.
constexpr std::int64_t gap = -1;

// All indices below `size`, or `most` of them from the two ends.
std::vector<std::int64_t> shown_indices(std::int64_t size, std::int64_t most) {
  std::vector<std::int64_t> indices;
  for (std::int64_t i = 0; i < std::min(size, most); ++i) {
    if (size > most && i == most / 2) indices.push_back(gap);
    indices.push_back(size > most && i >= most / 2 ? size - most + i : i);
  }
  return indices;
}

using Table = std::vector<std::vector<std::string>>;

std::string aligned(const Table& table) {
  std::vector<std::size_t> widths;
  for (const auto& line : table) {
    widths.resize(std::max(widths.size(), line.size()));
    for (std::size_t i = 0; i < line.size(); ++i) widths[i] = std::max(widths[i], line[i].size());
  }
  std::string text;
  for (const auto& line : table) {
    for (std::size_t i = 0; i < line.size(); ++i) {
      text += fmt::format("{:>{}}", line[i], widths[i] + (i == 0 ? 0 : 2));
    }
    text += '\n';
  }
  return text;
}

}  // namespace

std::string table_of(const Tensor& tensor) {
  const ElementType type(tensor.dtype());
  const Shape& shape = tensor.shape();
  const std::int64_t columns = shape.empty() ? 1 : shape.back();
  const std::int64_t rows = columns == 0 ? 0 : tensor.element_count() / columns;
  const Shape leading = std::span(shape).first(shape.empty() ? 0 : shape.size() - 1);
  Table table;
  for (const std::int64_t row : shown_indices(rows, 12)) {
    if (row == gap) {
      table.push_back({"..."});
      continue;
    }
    std::vector<std::string> values{leading.empty() ? "" : bracketed(unravel(row, leading))};
    std::vector<std::string> bits{"hex"};
    for (const std::int64_t column :
         shown_indices(columns, type.parts == 2 || type.part_bits == 64 ? 4 : 8)) {
      const Bits element = column == gap ? 0 : type.load(tensor.data(), row * columns + column);
      values.push_back(column == gap ? "..." : type.decimal(element));
      bits.push_back(column == gap ? "..." : type.hex(element));
    }
    table.push_back(values);
    if (type.is_float()) table.push_back(bits);
  }
  return describe(type_of(tensor)) + '\n' + aligned(table);
}

std::string listing_of(const std::vector<io::Listed>& tensors) {
  std::size_t width = 0;
  for (const io::Listed& tensor : tensors) width = std::max(width, tensor.type.size());
  std::string text =
      fmt::format("{} tensors; add @NAME to the file's name to show one\n", tensors.size());
  for (const io::Listed& tensor : tensors) {
    text += fmt::format("{:<{}}  {}\n", tensor.type, width, io::one_line(tensor.name));
  }
  return text;
}

}  // namespace exactops::verify

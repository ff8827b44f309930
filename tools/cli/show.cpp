#include <algorithm>

#include "commands.hpp"
#include "core/chunks.hpp"
#include "core/text.hpp"
#include "io/paths.hpp"
#include "progress.hpp"
#include "verify/base/element.hpp"

namespace exactops::cli {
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

void print_aligned(const Table& table) {
  std::vector<std::size_t> widths;
  for (const auto& line : table) {
    widths.resize(std::max(widths.size(), line.size()));
    for (std::size_t i = 0; i < line.size(); ++i) widths[i] = std::max(widths[i], line[i].size());
  }
  for (const auto& line : table) {
    for (std::size_t i = 0; i < line.size(); ++i)
      fmt::print("{:>{}}", line[i], widths[i] + (i == 0 ? 0 : 2));
    fmt::print("\n");
  }
}

void print_listing(const std::vector<io::Listed>& tensors) {
  fmt::print("{} tensors; add @NAME to the file's name to show one\n", tensors.size());
  std::size_t width = 0;
  for (const io::Listed& tensor : tensors) width = std::max(width, tensor.type.size());
  for (const io::Listed& tensor : tensors) {
    fmt::print("{:<{}}  {}\n", tensor.type, width, io::one_line(tensor.name));
  }
}

}  // namespace

int show(const Arguments& arguments) {
  const std::string& name = arguments.inputs.at(0);
  if (const auto tensors = io::list_tensors(io::path_of(name)); tensors.size() > 1) {
    print_listing(tensors);
    return status_done;
  }
  io::InputFile file = open_input(name);
  const Tensor tensor = file.read(ProgressLine().report);
  fmt::print("{}\n", describe(file.type()));
  const std::int64_t elements = count_of(file.type());
  if (elements == 0) return status_done;

  const verify::ElementType type(tensor.dtype());
  const Shape& shape = tensor.shape();
  const std::int64_t columns = shape.empty() ? 1 : shape.back();
  const Shape leading = std::span(shape).first(shape.empty() ? 0 : shape.size() - 1);
  Table table;
  for (const std::int64_t row : shown_indices(elements / columns, 12)) {
    if (row == gap) {
      table.push_back({"..."});
      continue;
    }
    std::vector<std::string> values{leading.empty() ? "" : bracketed(unravel(row, leading))};
    std::vector<std::string> bits{"hex"};
    for (const std::int64_t column :
         shown_indices(columns, type.parts == 2 || type.part_bits == 64 ? 4 : 8)) {
      const verify::Bits element =
          column == gap ? 0 : type.load(tensor.data(), row * columns + column);
      values.push_back(column == gap ? "..." : type.decimal(element));
      bits.push_back(column == gap ? "..." : type.hex(element));
    }
    table.push_back(values);
    if (type.is_float()) table.push_back(bits);
  }
  print_aligned(table);
  return status_done;
}

}  // namespace exactops::cli

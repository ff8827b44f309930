#include "verify/report/heat_map_figure.hpp"

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "verify/base/wording.hpp"

namespace exactops::verify {
namespace {

// In pixels. The margins hold the axes' names and indices.
constexpr double map_width = 704;
constexpr double map_height = 256;
constexpr double tallest_cell = 24;
constexpr double left_margin = 96;
constexpr double right_margin = 40;
constexpr double top_margin = 50;
constexpr double bottom_margin = 14;

// A few cells are easy to miss, so each gets a ring.
constexpr std::size_t most_rings = 6;

// A cell with one wrong element has the first shade, however many right ones it holds.
constexpr std::array<std::pair<const char*, const char*>, 3> shades{
    {{"some", "under half wrong"}, {"most", "half or more"}, {"all", "all wrong"}}};

struct NamedAxis : HeatMap::Axis {
  // Empty for an axis that the output does not have.
  std::string name{};
};

std::vector<NamedAxis> named_axes(const OutputCheck& output, const Parameter& parameter) {
  const std::vector<HeatMap::Axis>& axes = output.statistics->map.axes;
  const std::size_t added = axes.size() - output.type.shape.size();
  std::vector<NamedAxis> named;
  for (std::size_t k = 0; k < axes.size(); ++k) {
    named.push_back({axes[k]});
    if (k < added) continue;
    named.back().name =
        parameter.axes.empty() ? fmt::format("axis {}", k - added) : parameter.axes[k - added].text;
  }
  return named;
}

std::string pixels(double value) { return fmt::format("{:.1f}", value); }

// Calls add(place, index) for evenly spaced indices. A place is a share of the axis's length.
template <class Add>
void for_each_tick(const NamedAxis& axis, std::size_t most_ticks, Add add) {
  if (axis.name.empty()) return;
  std::size_t step = 1;
  while (step * most_ticks < axis.cells()) step *= 2;
  // An index is written beside its cell if it has the cell to itself, and else where that starts.
  const double within_cell = axis.shift == 0 ? 0.5 : 0;
  for (std::size_t cell = 0; cell < axis.cells(); cell += step) {
    add((static_cast<double>(cell) + within_cell) / static_cast<double>(axis.cells()),
        grouped(axis.start_of(cell)));
  }
}

std::string title_of(const NamedAxis& axis) {
  return axis.name.empty() ? "" : fmt::format("{} = {}", axis.name, grouped(axis.size));
}

void add_axes(Node svg, const NamedAxis& rows, const NamedAxis& columns, double height) {
  add_element(svg, "text", {{"class", "columns"}, {"x", pixels(map_width / 2)}, {"y", "-28"}},
              title_of(columns));
  add_element(svg, "text",
              {{"class", "rows"},
               {"transform", fmt::format("translate(-82 {}) rotate(-90)", pixels(height / 2))}},
              title_of(rows));
  std::string ticks;
  for_each_tick(columns, 8, [&](double place, const std::string& index) {
    const std::string x = pixels(place * map_width);
    ticks += fmt::format("M{} 0v-5", x);
    add_element(svg, "text", {{"x", x}, {"y", "-9"}}, index);
  });
  for_each_tick(rows, 8, [&](double place, const std::string& index) {
    ticks += fmt::format("M0 {}h-5", pixels(place * height));
    add_element(svg, "text", {{"class", "left"}, {"x", "-8"}, {"y", pixels(place * height + 4)}},
                index);
  });
  add_element(svg, "path", {{"class", "ticks"}, {"d", ticks}});
}

// `counts` has the wrong elements of each cell, out of `elements` in all.
void add_grid(Node parent, const NamedAxis& rows, const NamedAxis& columns,
              std::span<const std::int64_t> counts, std::int64_t elements) {
  const auto row_count = static_cast<double>(rows.cells());
  const double cell_width = map_width / static_cast<double>(columns.cells());
  const double cell_height = std::min(tallest_cell, map_height / row_count);
  const double height = cell_height * row_count;
  const Node svg = add_element(
      parent, "svg",
      {{"role", "img"},
       {"aria-label", fmt::format("Wrong elements along {} {}", rows.name, columns.name)},
       {"viewBox",
        fmt::format("{} {} {} {}", -left_margin, -top_margin,
                    left_margin + map_width + right_margin, top_margin + height + bottom_margin)}});
  add_element(svg, "rect",
              {{"class", "right"}, {"width", pixels(map_width)}, {"height", pixels(height)}});
  add_axes(svg, rows, columns, height);

  std::array<std::string, shades.size()> paths;
  std::vector<std::pair<double, double>> centres;
  const std::int64_t depth = elements / rows.size / columns.size;
  for (std::size_t row = 0; row < rows.cells(); ++row) {
    for (std::size_t column = 0; column < columns.cells(); ++column) {
      const std::int64_t wrong = counts[row * columns.cells() + column];
      if (wrong == 0) continue;
      const std::int64_t all = rows.length_of(row) * columns.length_of(column) * depth;
      paths[static_cast<std::size_t>(2 * wrong / all)] +=
          fmt::format("M{} {}h1v1h-1z", column, row);
      centres.emplace_back((static_cast<double>(column) + 0.5) * cell_width,
                           (static_cast<double>(row) + 0.5) * cell_height);
    }
  }
  const Node cells =
      add_element(svg, "g", {{"transform", fmt::format("scale({} {})", cell_width, cell_height)}});
  for (std::size_t i = 0; i < shades.size(); ++i) {
    if (paths[i].empty()) continue;
    add_element(cells, "path", {{"class", shades[i].first}, {"d", paths[i]}});
  }
  if (centres.size() > most_rings || cell_width * cell_height > tallest_cell * 8) return;
  for (const auto& [x, y] : centres) {
    add_element(svg, "circle", {{"cx", pixels(x)}, {"cy", pixels(y)}, {"r", "13"}});
  }
}

// As in ", at 64 to 127 along M and 1,024 along N".
std::string extent_of(const std::vector<NamedAxis>& axes) {
  std::vector<std::string> ranges;
  for (const NamedAxis& axis : axes) {
    if (axis.high - axis.low + 1 == axis.size) continue;
    ranges.push_back(fmt::format(
        "{} along {}",
        axis.low == axis.high ? grouped(axis.low) : grouped(axis.low) + " to " + grouped(axis.high),
        axis.name));
  }
  return ranges.empty() ? "" : ", at " + listed(ranges, "and");
}

void add_legend(Node parent) {
  const Node legend = add_element(parent, "p", {{"class", "legend"}});
  const auto add = [&](const char* shade, const char* meaning) {
    add_element(legend, "i", {{"class", shade}});
    add_text(legend, meaning);
  };
  add("right", "none wrong");
  for (const auto& [shade, meaning] : shades) add(shade, meaning);
}

}  // namespace

void add_heat_map(Node parent, const Observation& seen, std::size_t output) {
  const OutputCheck& check = seen.outputs[output];
  const HeatMap& map = check.statistics->map;
  const std::vector<NamedAxis> axes = named_axes(check, seen.spec.signature->outputs[output]);
  const std::int64_t elements = count_of(check.type);

  const Node figure = add_element(parent, "figure", {{"class", "map"}});
  const Node caption = add_element(figure, "figcaption");
  add_element(caption, "b", {}, check.name);
  add_text(caption, fmt::format(", {}: {} of {} wrong{}.", describe(check.type),
                                grouped(check.wrong().count), counted(elements, "element"),
                                extent_of(axes)));
  add_grid(figure, axes[map.row_axis], axes[map.column_axis], map.grid, elements);
  for (std::size_t k = 0; k < axes.size(); ++k) {
    if (k == map.row_axis || k == map.column_axis || axes[k].size == 1) continue;
    add_grid(figure, {}, axes[k], axes[k].counts, elements);
  }
  add_legend(figure);
}

}  // namespace exactops::verify

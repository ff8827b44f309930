#include "verify/report/bounds.hpp"

#include <cmath>

#include <nlohmann/json.hpp>

#include "verify/base/wording.hpp"

namespace exactops::verify {

std::string describe_bounds(const BoundFigures& figures) {
  if (figures.elements == 0) return "";
  const std::string margin =
      std::isfinite(figures.margin)
          ? fmt::format("margin {:.3g} (the largest error as a share of its bound)", figures.margin)
          : "no margin (there is a NaN, an infinity, or an error where none is allowed)";
  return fmt::format("{}; resolution {:.3g} ULP (the median bound); {} of {} untested", margin,
                     figures.resolution(), grouped(figures.untested),
                     counted(figures.elements, "element"));
}

void add_bounds(nlohmann::ordered_json& json, const BoundFigures& figures) {
  for (const char* key : {"margin", "resolution", "bounded", "untested", "bound_histogram"}) {
    json[key] = nullptr;
  }
  if (figures.elements == 0) return;
  // JSON has no infinity, and the library writes null for one.
  json["margin"] = figures.margin;
  json["resolution"] = figures.resolution();
  json["bounded"] = figures.elements;
  json["untested"] = figures.untested;
  for (std::size_t i = 0; i < share_labels.size(); ++i) {
    json["bound_histogram"][std::string(share_labels[i])] = figures.histogram[i];
  }
}

}  // namespace exactops::verify

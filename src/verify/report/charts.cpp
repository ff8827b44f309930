#include "verify/report/charts.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "verify/base/wording.hpp"

namespace exactops::verify {
namespace {

// If a dimension has more sizes than this, neighbours with the same verdict share a label. If there
// are still too many, other neighbours do too.
constexpr std::size_t most_labels = 120;

// The cases that have one value of a feature, or a range of its values.
struct Outcome {
  void add(const Observation& seen) {
    ++cases;
    failed += seen.failed() ? 1 : 0;
  }
  [[nodiscard]] std::string_view verdict() const {
    return failed == 0 ? "passes" : failed == cases ? "fails" : "mixed";
  }

  std::string first;
  std::string last;
  std::int64_t cases = 0;
  std::int64_t failed = 0;
};

// `belongs(run, next)` says whether an outcome joins the run before it.
template <class Belongs>
std::vector<Outcome> joined(const std::vector<Outcome>& outcomes, Belongs belongs) {
  std::vector<Outcome> runs;
  for (const Outcome& next : outcomes) {
    if (runs.empty() || !belongs(runs.back(), next)) {
      runs.push_back(next);
      continue;
    }
    runs.back().last = next.last.empty() ? next.first : next.last;
    runs.back().cases += next.cases;
    runs.back().failed += next.failed;
  }
  return runs;
}

template <class Value>
void add_outcomes(Node table, const std::string& name, const std::map<Value, Outcome>& by_value) {
  std::vector<Outcome> outcomes;
  for (const auto& [value, outcome] : by_value) outcomes.push_back(outcome);
  if (outcomes.size() > most_labels) {
    outcomes = joined(outcomes, [](auto& a, auto& b) { return a.verdict() == b.verdict(); });
  }
  const std::size_t group = outcomes.size() / (most_labels + 1) + 1;
  outcomes =
      joined(outcomes, [&, i = std::size_t{0}](auto&, auto&) mutable { return ++i % group != 0; });
  const Node row = add_element(table, "tr");
  add_element(row, "th", {}, name);
  const Node cell = add_element(row, "td");
  for (const Outcome& each : outcomes) {
    add_element(cell, "span",
                {{"class", std::string(each.verdict())},
                 {"title", fmt::format("{} of {} failed", grouped(each.failed),
                                       counted(each.cases, "case"))}},
                each.last.empty() ? each.first : each.first + " to " + each.last);
  }
}

struct Bar {
  std::string label;
  std::int64_t accepted = 0;
  std::int64_t rejected = 0;
};

// The scale is logarithmic, so that one element shows beside millions.
void add_histogram(Node parent, const char* heading, const std::string& remark,
                   const std::vector<Bar>& bars) {
  std::int64_t most = 0;
  for (const Bar& bar : bars) most = std::max({most, bar.accepted, bar.rejected});
  if (most == 0) return;
  add_element(parent, "h2", {}, heading);
  add_element(parent, "p", {}, remark + " The bars count elements, on a logarithmic scale.");
  const Node table = add_element(parent, "table", {{"class", "histogram"}});
  for (const Bar& bar : bars) {
    const Node row = add_element(table, "tr");
    add_element(row, "th", {}, bar.label);
    const Node cell = add_element(row, "td");
    const auto add = [&](std::int64_t count, const char* verdict, const char* suffix) {
      if (count == 0) return;
      const double percent =
          75 * std::log1p(static_cast<double>(count)) / std::log1p(static_cast<double>(most));
      const Node line = add_element(cell, "div");
      add_element(line, "i",
                  {{"class", verdict}, {"style", fmt::format("width:{:.1f}%", percent)}});
      add_text(line, grouped(count) + suffix);
    };
    add(bar.accepted, "passes", "");
    add(bar.rejected, "fails", " wrong");
  }
}

void add_bound_histogram(Node parent, const BoundFigures& figures) {
  std::vector<Bar> bars;
  bool is_beyond_bound = false;
  for (std::size_t i = 0; i < share_labels.size(); ++i) {
    Bar& bar =
        bars.emplace_back(Bar{i == 0 ? std::string("correctly rounded")
                              : i + 1 == share_labels.size()
                                  ? fmt::format("over {}", share_labels[i - 1])
                                  : fmt::format("{} to {}", share_labels[i - 1], share_labels[i])});
    (is_beyond_bound ? bar.rejected : bar.accepted) = figures.histogram[i];
    is_beyond_bound |= share_labels[i] == "1";
  }
  add_histogram(
      parent, "Errors as a share of the bound",
      std::isfinite(figures.margin)
          ? fmt::format("A share over 1 fails, and the largest is {:.3g}.", figures.margin)
          : "A share over 1 fails.",
      bars);
}

}  // namespace

void add_sizes(Node parent, const Cases& cases) {
  if (cases.size() < 2) return;
  // By the dimension's place and name.
  std::map<std::pair<std::size_t, std::string>, std::map<std::int64_t, Outcome>> sizes;
  std::map<std::string, Outcome> dtypes;
  std::map<std::string, Outcome> layouts;
  for (const Observation* seen : cases) {
    const std::vector<Dimension> dimensions = seen->spec.dimensions();
    for (std::size_t k = 0; k < dimensions.size(); ++k) {
      // Axes without names are matched from the last, as in a broadcast, since ranks vary.
      const std::size_t from_end = dimensions.size() - k;
      const auto key = seen->spec.signature->has_dimensions
                           ? std::pair(k, dimensions[k].name)
                           : std::pair(~from_end, fmt::format("axis -{}", from_end));
      Outcome& outcome = sizes[key][dimensions[k].size];
      if (outcome.cases == 0) outcome.first = grouped(dimensions[k].size);
      outcome.add(*seen);
    }
    for (auto [outcomes, value] :
         {std::pair(&dtypes, dtypes_of(*seen)), std::pair(&layouts, layout_of(*seen))}) {
      outcomes->try_emplace(value, Outcome{value, ""}).first->second.add(*seen);
    }
  }
  add_element(parent, "h2", {}, "Sizes that pass and fail");
  const Node table = add_element(parent, "table", {{"class", "sizes"}});
  for (const auto& [key, outcomes] : sizes) add_outcomes(table, key.second, outcomes);
  add_outcomes(table, "dtype", dtypes);
  if (layouts.size() > 1) add_outcomes(table, "layout", layouts);
  const Node legend = add_element(parent, "p", {{"class", "legend sizes"}});
  add_element(legend, "span", {{"class", "passes"}}, "every case passes");
  add_element(legend, "span", {{"class", "mixed"}}, "some fail");
  add_element(legend, "span", {{"class", "fails"}}, "all fail");
}

void add_error_histograms(Node parent, const Cases& cases) {
  BoundFigures bound;
  std::vector<Bar> bars{{"equal"}};
  for (const std::string_view label : histogram_labels) {
    bars.push_back({label == "0" ? "only in sign or NaN bits" : std::string(label)});
  }
  for (const Observation* seen : cases) {
    for (const OutputCheck& output : seen->outputs) {
      bound.merge(output.score.bound);
      if (output.score.bound.elements != 0) continue;
      bars[0].accepted += count_of(output.type) - output.mismatches;
      for (std::size_t i = 0; i < histogram_labels.size(); ++i) {
        const std::int64_t rejected = output.passed ? 0 : output.wrong().histogram[i];
        bars[i + 1].accepted += output.histogram[i] - rejected;
        bars[i + 1].rejected += rejected;
      }
    }
  }
  add_bound_histogram(parent, bound);
  add_histogram(parent, "Errors in ULP", "An error is the distance from the expected value.", bars);
}

}  // namespace exactops::verify

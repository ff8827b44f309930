#include "verify/report/result.hpp"

#include <functional>
#include <span>
#include <utility>

#include <nlohmann/json.hpp>

#include "core/text.hpp"
#include "verify/operations.hpp"

namespace exactops::verify {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::size_t label_width = 10;
constexpr std::size_t line_width = 100;

// A label, and beside it the text, wrapped at spaces.
std::string paragraph(std::string_view label, std::string_view text) {
  constexpr std::size_t room = line_width - label_width;
  std::string lines;
  while (!text.empty()) {
    const std::size_t end =
        text.size() <= room ? text.size() : std::min(text.rfind(' ', room), text.size());
    lines += fmt::format("{:<{}}{}\n", label, label_width, text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
    label = "";
  }
  return lines;
}

std::vector<std::string> ids_of(const CauseSet& causes) {
  std::vector<std::string> ids;
  for (const Cause* cause : causes) ids.emplace_back(cause->id);
  return ids;
}

class Writer {
 public:
  explicit Writer(const Result& result)
      : result_(result), comparison_(result.comparison), statistics_(result.statistics) {}

  Report write() {
    add_verdict();
    add_histogram();
    add_example("first", statistics_.sample.empty() ? std::nullopt
                                                    : std::optional(statistics_.sample.front()));
    add_example("worst", statistics_.worst);
    const std::string pattern = describe_pattern(statistics_.positions, statistics_.mismatches,
                                                 comparison_.elements, comparison_.columns());
    json_["pattern"] = pattern.empty() ? Json() : Json(pattern);
    say("pattern", pattern);
    if (comparison_.model) add_causes(result_.diagnosis);
    add_warnings();
    report_.json = json_.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
    return report_;
  }

 private:
  void say(std::string_view label, std::string_view text) {
    report_.text += paragraph(label, text);
  }

  // Breaks lines only between the phrases, so that a value stays with its name and its bits.
  void say_unbroken(std::string_view label, const std::vector<std::string>& phrases) {
    std::string line;
    for (const std::string& phrase : phrases) {
      if (!line.empty() && label_width + line.size() + 1 + phrase.size() > line_width) {
        say(std::exchange(label, ""), std::exchange(line, ""));
      }
      line += (line.empty() ? "" : " ") + phrase;
    }
    say(label, line);
  }

  void add_verdict() {
    json_["passed"] = report_.passed = result_.passed;
    json_["elements"] = report_.elements = comparison_.elements;
    json_["mismatches"] = report_.mismatches = statistics_.mismatches;
    json_["max_ulp"] = report_.max_ulp = statistics_.max_ulp;
    json_["rule"] = result_.rule;
    json_["figures"] = result_.figures;
    const std::string name =
        comparison_.model ? operator_info(comparison_.model->operation.op).name : "compare";
    say(result_.passed ? "PASSED" : "FAILED",
        fmt::format("{}, {}, under {}", name, describe(type_of(comparison_.actual)), result_.rule));
    if (statistics_.mismatches == 0)
      return say("counts", fmt::format("all {} elements match", comparison_.elements));
    const double percent = 100.0 * static_cast<double>(statistics_.mismatches) /
                           static_cast<double>(comparison_.elements);
    say("counts",
        fmt::format("{} of {} elements differ ({:.3g}%), finite ones by at most {} ULP{}{}",
                    statistics_.mismatches, comparison_.elements, percent, statistics_.max_ulp,
                    result_.figures.empty() ? "" : "; ", result_.figures));
  }

  void add_histogram() {
    constexpr double bar_width = 40;
    std::string_view label = "ULP";
    for (std::size_t i = 0; i < histogram_labels.size(); ++i) {
      const std::int64_t count = statistics_.histogram[i];
      json_["ulp_histogram"][std::string(histogram_labels[i])] = count;
      if (count == 0) continue;
      const double share = static_cast<double>(count) / static_cast<double>(statistics_.mismatches);
      say(std::exchange(label, ""),
          fmt::format("{:<8}{:>{}} {}", histogram_labels[i], count,
                      std::to_string(statistics_.mismatches).size(),
                      std::string(1 + static_cast<std::size_t>(share * bar_width), '#')));
    }
  }

  void add_example(const char* label, const std::optional<Sample>& item) {
    Json& entry = json_[label];
    if (!item) return;
    const Shape index = unravel(item->index, comparison_.actual.shape());
    entry["index"] = std::vector(index.begin(), index.end());
    entry["inputs"] = Json::array();
    const auto show = [](Json& slot, std::string_view name, const ElementType& type, Bits bits) {
      slot["decimal"] = type.decimal(bits);
      slot["hex"] = type.hex(bits);
      return fmt::format("{} {} ({})", name, type.decimal(bits), type.hex(bits));
    };
    std::vector<std::string> inputs{fmt::format("at {}", bracketed(index))};
    for (std::size_t k = 0; comparison_.model && k < comparison_.operand_types.size(); ++k) {
      const OperatorInfo& info = operator_info(comparison_.model->operation.op);
      const std::string_view name = info.attribute == Attribute::sections
                                        ? std::array{"time", "height", "width"}[k]
                                        : info.signature.operands[k];
      inputs.back() += k == 0 ? ":" : ",";
      inputs.push_back(show(entry["inputs"].emplace_back(Json{{"name", name}}), name,
                            comparison_.operand_types[k], item->inputs[k]));
    }
    const std::string expected =
        show(entry["expected"], "expected", comparison_.type, item->expected);
    const std::string actual = show(entry["actual"], "actual", comparison_.type, item->actual);
    if (std::exchange(shown_index_, item->index) == item->index) return say(label, "the same one");
    say_unbroken(label, inputs);
    say_unbroken("", {expected + ",", actual});
  }

  void add_causes(const Diagnosis& diagnosis) {
    for (const CauseSet& causes : diagnosis.sets) report_.alternatives.push_back(ids_of(causes));
    if (!report_.alternatives.empty()) {
      report_.causes = report_.alternatives.front();
      report_.alternatives.erase(report_.alternatives.begin());
    }
    json_["causes"] = report_.causes;
    json_["alternatives"] = report_.alternatives;
    json_["advice"] = Json::array();
    if (statistics_.mismatches == 0) return;
    if (diagnosis.sets.empty()) return add_nearest(diagnosis);

    const auto named = [](const CauseSet& causes) {
      return join(
          causes, [](const Cause* cause) { return cause->id; }, " with ");
    };
    say("cause", fmt::format("{} reproduces the whole output.", named(diagnosis.sets[0])));
    for (const Cause* cause : diagnosis.sets[0]) advise("", cause->look_for);
    if (diagnosis.sets.size() == 1) return;

    const auto others = std::span(diagnosis.sets).subspan(1);
    say("or", fmt::format("{} would give the same here.", join(others, named, ", or ")));
    std::vector<std::string> hints;
    for (const Cause& cause : all_causes()) {
      const auto count =
          std::count_if(diagnosis.sets.begin(), diagnosis.sets.end(), [&](const CauseSet& set) {
            return std::find(set.begin(), set.end(), &cause) != set.end();
          });
      if (count != 0 && count != std::ssize(diagnosis.sets)) {
        hints.push_back(fmt::format("{} ({})", cause.shown_by, cause.id));
      }
    }
    advise("", fmt::format("To tell them apart, use gen's hard data, or add {}.",
                           join(hints, std::identity(), "; ")));
  }

  void add_nearest(const Diagnosis& diagnosis) {
    advise("cause", "No known cause, nor any two, reproduces the whole output.");
    if (diagnosis.nearest == nullptr) return;
    advise("", fmt::format("The nearest, {}, explains {} of {} sampled mismatches.",
                           diagnosis.nearest->id, diagnosis.explained, diagnosis.sampled));
  }

  void advise(std::string_view label, std::string_view text) {
    json_["advice"].push_back(text);
    say(label, text);
  }

  void add_warnings() {
    if (result_.zeros_pass) {
      report_.warnings.emplace_back(
          "An all-zero output would have passed too, so this data proves nothing.");
    }
    json_["warnings"] = report_.warnings;
    for (const std::string& warning : report_.warnings) say("warning", warning);
  }

  const Result& result_;
  const Comparison& comparison_;
  const Statistics& statistics_;
  Report report_;
  Json json_;
  std::int64_t shown_index_ = -1;
};

}  // namespace

Report make_report(const Result& result) { return Writer(result).write(); }

}  // namespace exactops::verify

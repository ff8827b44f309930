#include "verify/report/html.hpp"

#include <algorithm>
#include <tuple>

#include "verify/base/wording.hpp"
#include "verify/report/charts.hpp"
#include "verify/report/heat_map_figure.hpp"
#include "verify/report/html_style.hpp"
#include "verify/report/sweep_result.hpp"

namespace exactops::verify {
namespace {

// One map takes up to 70 kB, so this keeps a page under 1 MB.
constexpr int most_maps = 10;
// The text at the end of the page has the other findings.
constexpr std::size_t most_findings = 8;
constexpr std::size_t longest_detail = 2000;

class HtmlPage {
 public:
  HtmlPage(const std::string& verdict, const std::string& headline) {
    title_ = add_element(tree_, "title", {}, verdict + " " + headline);
    body = add_element(tree_, "div", {{"class", "exactops"}});
    const Node heading = add_element(body, "h1");
    add_element(heading, "b", {{"class", verdict == "PASSED" ? "passed" : "failed"}}, verdict);
    add_text(heading, " " + headline);
  }

  void say(const std::string& words) const {
    if (!words.empty()) add_element(body, "p", {}, excerpt(words, longest_detail));
  }

  void add_maps(const Observation& seen) {
    for (std::size_t k = 0; k < seen.outputs.size(); ++k) {
      const OutputCheck& output = seen.outputs[k];
      if (output.passed || output.statistics->map.axes.empty()) continue;
      if (++maps_ <= most_maps) {
        add_heat_map(body, seen, k);
      } else {
        say(fmt::format("{} is wrong too, but the page has no room for its map.", output.name));
      }
    }
  }

  void add_report(const std::string& text) const {
    add_element(body, "h2", {}, "The whole report");
    add_element(body, "pre", {}, text);
  }

  [[nodiscard]] std::string html() const {
    constexpr unsigned flags = pugi::format_raw | pugi::format_no_empty_element_tags;
    // The empty icon keeps a browser from asking a server for one.
    return fmt::format(R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><meta name="generator" content="exactops">
<meta name="viewport" content="width=device-width"><meta name="color-scheme" content="light dark">
<link rel="icon" href="data:,">{}<style>{}</style></head>
<body>{}</body></html>
)",
                       serialized(title_, flags), html_style, serialized(body, flags));
  }

  Node body;

 private:
  pugi::xml_document tree_;
  Node title_;
  int maps_ = 0;
};

// The first line of a report's text is its verdict, some spaces and its headline.
HtmlPage page_for(const std::string& text) {
  const std::size_t gap = text.find(' ');
  const std::size_t start = text.find_first_not_of(' ', gap);
  return {text.substr(0, gap), text.substr(start, text.find('\n') - start)};
}

bool has_several_faults(const CaseDiagnosis& diagnosis) {
  return diagnosis.evidence.size() + (diagnosis.has_unnamed_fault ? 1 : 0) > 1;
}

// The smallest failure is often a single row, which shows no pattern. So this prefers a case with
// no other fault, then one with right elements too, and then the map with the most cells.
const CaseDiagnosis& clearest_case(const Finding& finding) {
  const auto clarity = [&](const CaseDiagnosis* each) {
    const OutputCheck* const output = each->observation->wrong_output();
    if (output == nullptr || output->statistics->map.axes.empty()) {
      return std::tuple(false, false, std::size_t{0}, std::size_t{0});
    }
    const HeatMap& map = output->statistics->map;
    return std::tuple(!has_several_faults(*each), output->wrong().count < count_of(output->type),
                      std::min(map.axes[map.row_axis].cells(), map.axes[map.column_axis].cells()),
                      map.grid.size());
  };
  return **std::ranges::max_element(finding.cases, {}, clarity);
}

void add_finding(HtmlPage& page, const Finding& finding) {
  add_element(
      page.body, "h2", {},
      fmt::format("{}, in {}", title_of(finding), counted(std::ssize(finding.cases), "case")));
  if (finding.cause != nullptr) page.say(std::string(finding.cause->advice));
  for (const std::string& sentence : description_of(finding)) page.say("Errors: " + sentence + ".");
  const CaseDiagnosis& clearest = clearest_case(finding);
  const bool has_map = clearest.observation->wrong_output() != nullptr;
  const CaseDiagnosis& shown = has_map ? clearest : *finding.example;
  const Node line = add_element(page.body, "p", {}, "The case ");
  add_element(line, "code", {}, shown.observation->id);
  add_text(line, has_several_faults(shown) ? ", which has another fault too:" : ":");
  if (has_map) {
    page.add_maps(*shown.observation);
  } else {
    page.say(detail_of(finding));
  }
}

}  // namespace

std::string to_html(const CaseResult& result, const std::string& text) {
  const Observation& seen = result.observation();
  HtmlPage page = page_for(text);
  page.say(seen.ending.message);
  for (const Remark& remark : remarks_on_causes(result)) page.say(remark.text);
  for (const std::string& warning : seen.warnings) page.say("Warning: " + warning);
  page.add_maps(seen);
  add_error_histograms(page.body, {&seen});
  page.add_report(text);
  return page.html();
}

std::string to_html(const SweepResult& result, const std::string& text) {
  const std::vector<Finding>& findings = result.diagnosis.findings;
  HtmlPage page = page_for(text);
  for (const std::string& note : result.log.interruptions) page.say(note);
  for (const std::string& warning : result.coverage.warnings) {
    if (result.passed()) page.say("Warning: " + warning);
  }
  for (std::size_t i = 0; i < std::min(findings.size(), most_findings); ++i) {
    add_finding(page, findings[i]);
  }
  if (findings.empty() && !result.diagnosis.cases.empty()) {
    page.add_maps(*result.diagnosis.cases[0].observation);
  }
  const Cases cases = all_cases(result.log);
  add_sizes(page.body, cases);
  add_error_histograms(page.body, cases);
  page.add_report(text);
  return page.html();
}

std::string error_to_html(const std::string& name, const std::string& message) {
  const HtmlPage page("ERROR", name);
  page.say(message);
  return page.html();
}

}  // namespace exactops::verify

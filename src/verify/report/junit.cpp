#include "verify/report/junit.hpp"

#include <map>

#include <nlohmann/json.hpp>

#include "core/text.hpp"

namespace exactops::verify {
namespace {

// As an attribute's value or as text. What XML cannot hold becomes U+FFFD.
std::string escaped(const std::string& raw) {
  using nlohmann::json;
  constexpr std::string_view replacement = "\xEF\xBF\xBD";
  // The round trip replaces what is not UTF-8.
  const auto text = json::parse(json(raw).dump(-1, ' ', false, json::error_handler_t::replace))
                        .get<std::string>();
  std::string xml;
  for (std::string_view rest = text; !rest.empty(); rest.remove_prefix(1)) {
    const char c = rest[0];
    if (std::string_view("<>&\"'\t\n\r").find(c) != std::string_view::npos) {
      xml += fmt::format("&#{};", static_cast<int>(c));
    } else if (rest.starts_with("\xEF\xBF\xBE") || rest.starts_with("\xEF\xBF\xBF")) {
      xml += replacement;
      rest.remove_prefix(2);
    } else {
      xml += static_cast<unsigned char>(c) < ' ' ? replacement : rest.substr(0, 1);
    }
  }
  return xml;
}

}  // namespace

std::string to_junit(const std::string& suite, const std::vector<std::string>& cases,
                     const std::vector<SweepFailure>& failures) {
  std::map<std::string_view, const Report*> failed;
  for (const SweepFailure& failure : failures) failed[failure.id] = &failure.report;
  const std::string counts =
      fmt::format(R"(tests="{}" failures="{}" errors="0")", cases.size(), failures.size());
  std::string xml = fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {0}>\n  <testsuite name=\"{1}\" "
      "{0}>\n",
      counts, escaped(suite));
  for (const std::string& name : cases) {
    xml += fmt::format(R"(    <testcase classname="exactops" name="{}")", escaped(name));
    const auto found = failed.find(name);
    if (found == failed.end()) {
      xml += "/>\n";
      continue;
    }
    const Report& report = *found->second;
    xml +=
        fmt::format(">\n      <failure message=\"{}\">{}</failure>\n    </testcase>\n",
                    report.causes.empty() ? "failed" : join(report.causes), escaped(report.text));
  }
  return xml + "  </testsuite>\n</testsuites>\n";
}

std::string error_to_junit(const std::string& name, const std::string& message) {
  return fmt::format(R"(<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="1" failures="0" errors="1">
  <testsuite name="{0}" tests="1" failures="0" errors="1">
    <testcase classname="exactops" name="{0}">
      <error message="{1}">{1}</error>
    </testcase>
  </testsuite>
</testsuites>
)",
                     escaped(name), escaped(message));
}

}  // namespace exactops::verify

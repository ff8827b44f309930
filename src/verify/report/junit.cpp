#include "verify/report/junit.hpp"

#include <map>

#include <pugixml.hpp>

#include "core/text.hpp"
#include "io/utf8.hpp"

namespace exactops::verify {
namespace {

// pugixml escapes markup, but it would write characters that XML forbids. Those become U+FFFD.
std::string xml_text(const std::string& raw) {
  const std::string valid = io::as_valid_utf8(raw);
  std::string text;
  for (std::string_view rest = valid; !rest.empty();) {
    const bool is_control = static_cast<unsigned char>(rest[0]) < ' ' && rest[0] != '\t' &&
                            rest[0] != '\n' && rest[0] != '\r';
    const bool is_noncharacter =
        rest.starts_with("\xEF\xBF\xBE") || rest.starts_with("\xEF\xBF\xBF");
    text += is_control || is_noncharacter ? "\xEF\xBF\xBD" : rest.substr(0, 1);
    rest.remove_prefix(is_noncharacter ? 3 : 1);
  }
  return text;
}

pugi::xml_node add_suite(pugi::xml_document& document, const std::string& name, std::size_t tests,
                         std::size_t failures, std::size_t errors) {
  pugi::xml_node declaration = document.append_child(pugi::node_declaration);
  declaration.append_attribute("version") = "1.0";
  declaration.append_attribute("encoding") = "UTF-8";
  pugi::xml_node root = document.append_child("testsuites");
  pugi::xml_node suite = root.append_child("testsuite");
  suite.append_attribute("name") = xml_text(name).c_str();
  for (pugi::xml_node node : {root, suite}) {
    node.append_attribute("tests") = tests;
    node.append_attribute("failures") = failures;
    node.append_attribute("errors") = errors;
  }
  return suite;
}

pugi::xml_node add_test(pugi::xml_node suite, const std::string& name) {
  pugi::xml_node test = suite.append_child("testcase");
  test.append_attribute("classname") = "exactops";
  test.append_attribute("name") = xml_text(name).c_str();
  return test;
}

// `kind` is "failure" or "error".
void add_problem(pugi::xml_node test, const char* kind, const std::string& message,
                 const std::string& details) {
  pugi::xml_node problem = test.append_child(kind);
  problem.append_attribute("message") = xml_text(message).c_str();
  problem.text() = xml_text(details).c_str();
}

// pugixml's overload for std::ostream would tie us to the standard library that it was built with.
std::string serialized(const pugi::xml_document& document) {
  struct Writer : pugi::xml_writer {
    void write(const void* data, std::size_t size) override {
      text.append(static_cast<const char*>(data), size);
    }
    std::string text;
  } writer;
  document.save(writer, "  ");
  return writer.text;
}

}  // namespace

std::string to_junit(const std::string& suite, const std::vector<std::string>& cases,
                     const std::vector<SweepFailure>& failures) {
  std::map<std::string_view, const Report*> failed;
  for (const SweepFailure& failure : failures) failed[failure.id] = &failure.report;
  pugi::xml_document document;
  const pugi::xml_node tests = add_suite(document, suite, cases.size(), failures.size(), 0);
  for (const std::string& name : cases) {
    const pugi::xml_node test = add_test(tests, name);
    if (!failed.contains(name)) continue;
    const Report& report = *failed.at(name);
    add_problem(test, "failure", report.causes.empty() ? "failed" : join(report.causes),
                report.text);
  }
  return serialized(document);
}

std::string error_to_junit(const std::string& name, const std::string& message) {
  pugi::xml_document document;
  add_problem(add_test(add_suite(document, name, 1, 0, 1), name), "error", message, message);
  return serialized(document);
}

}  // namespace exactops::verify

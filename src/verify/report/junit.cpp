#include "verify/report/junit.hpp"

#include <map>

#include "core/text.hpp"
#include "verify/report/markup.hpp"

namespace exactops::verify {
namespace {

Node add_suite(pugi::xml_document& document, const std::string& name, std::size_t tests,
               std::size_t failures, std::size_t errors) {
  Node declaration = document.append_child(pugi::node_declaration);
  declaration.append_attribute("version") = "1.0";
  declaration.append_attribute("encoding") = "UTF-8";
  const Node root = add_element(document, "testsuites");
  const Node suite = add_element(root, "testsuite", {{"name", name}});
  for (Node node : {root, suite}) {
    node.append_attribute("tests") = tests;
    node.append_attribute("failures") = failures;
    node.append_attribute("errors") = errors;
  }
  return suite;
}

Node add_test(Node suite, const std::string& name) {
  return add_element(suite, "testcase", {{"classname", "exactops"}, {"name", name}});
}

}  // namespace

std::string to_junit(const std::string& suite, const std::vector<std::string>& cases,
                     const std::vector<SweepFailure>& failures) {
  std::map<std::string_view, const Report*> failed;
  for (const SweepFailure& failure : failures) failed[failure.id] = &failure.report;
  pugi::xml_document document;
  const Node tests = add_suite(document, suite, cases.size(), failures.size(), 0);
  for (const std::string& name : cases) {
    const Node test = add_test(tests, name);
    if (!failed.contains(name)) continue;
    const Report& report = *failed.at(name);
    add_element(test, "failure",
                {{"message", report.causes.empty() ? "failed" : join(report.causes)}}, report.text);
  }
  return serialized(document, pugi::format_indent);
}

std::string error_to_junit(const std::string& name, const std::string& message) {
  pugi::xml_document document;
  add_element(add_test(add_suite(document, name, 1, 0, 1), name), "error", {{"message", message}},
              message);
  return serialized(document, pugi::format_indent);
}

}  // namespace exactops::verify

// generate, check, compare and selftest. Each takes the keywords of its function in the package.
#include <optional>
#include <utility>
#include <vector>

#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <exactops/verify/check.hpp>
#include <exactops/verify/generate.hpp>

#include "arguments.hpp"
#include "arrays.hpp"
#include "reference.hpp"
#include "verify/cases/case_list.hpp"
#include "verify/cases/case_tensors.hpp"
#include "verify/entry_points.hpp"
#include "verify/selftest.hpp"
#include "work.hpp"

namespace exactops::python {
namespace {

// The text, the JSON and the page.
using ReportParts = std::tuple<std::string, std::string, std::string>;

// The inputs, the golden outputs, the scalars, and what the case cannot show.
using CaseParts =
    std::tuple<std::vector<nb::any>, std::vector<nb::any>, nb::any, std::vector<std::string>>;

std::optional<Operand> prefill_of(const Keywords& keywords) {
  if (keywords["prefill"].is_none()) return std::nullopt;
  return Operand(keywords["prefill"], "prefill");
}

CaseParts parts_of(verify::Case made, const verify::Signature& signature) {
  std::vector<nb::any> inputs;
  for (Tensor& input : made.inputs) inputs.push_back(to_array(std::move(input)));
  if (made.goldens.empty()) made.goldens.push_back(std::move(made.golden));
  std::vector<nb::any> goldens;
  for (Tensor& golden : made.goldens) goldens.push_back(to_array(std::move(golden)));
  return {std::move(inputs), std::move(goldens),
          nb::borrow<nb::any>(named_scalars(signature, made.scalars)), std::move(made.warnings)};
}

verify::Case generate_of_id(const Keywords& keywords) {
  constexpr std::string_view reason = "the id fixes it, so leave it out";
  for (const char* name : {"dtypes", "shapes", "sections", "offset"}) {
    if (!keywords[name].is_none()) refuse_value(name, keywords[name], reason);
  }
  if (to_seed(keywords["seed"]) != 0) refuse_value("seed", keywords["seed"], reason);
  if (to_text(keywords["data"], "data") != "hard") refuse_value("data", keywords["data"], reason);
  const verify::CaseSpec spec =
      verify::list_cases(signature_of(keywords, true), {.ids = {to_text(keywords["id"], "id")}})[0];
  const Options options = options_of(keywords);
  const LongWork work;
  return verify::make_case_tensors(spec, options);
}

CaseParts generate(const Keywords& keywords) {
  if (!keywords["id"].is_none())
    return parts_of(generate_of_id(keywords), *signature_of(keywords, true));
  const verify::SignaturePtr signature = signature_of(keywords);
  const std::vector<DType> dtypes = to_dtypes(keywords["dtypes"]);
  const std::vector<Shape> shapes = to_shapes(keywords["shapes"]);
  const bool hard = is_first_choice(keywords["data"], "data", "hard", "ordinary");
  verify::GenerateOptions options{.seed = to_seed(keywords["seed"]),
                                  .data = hard ? verify::Data::hard : verify::Data::ordinary,
                                  .options = options_of(keywords)};
  verify::Case made = [&] {
    LongWork work;
    options.progress = work.progress();
    return verify::generate_signature(signature, dtypes, shapes, options);
  }();
  return parts_of(std::move(made), *signature);
}

ReportParts check(const Keywords& keywords) {
  const verify::SignaturePtr signature = signature_of(keywords);
  const auto tensors = nb::cast<nb::tuple>(keywords["inputs"]);
  signature->require_input_count(tensors.size());
  std::vector<Operand> operands;
  std::vector<ConstView> inputs;
  for (std::size_t i = 0; i < tensors.size(); ++i) {
    inputs.push_back(operands.emplace_back(tensors[i], signature->inputs[i].name).view());
  }
  std::vector<ConstView> outputs;
  for (const nb::handle output : keywords["actual"]) {
    // A tensor on a device is copied, which would hide that it is also an input.
    std::size_t k = 0;
    while (k < inputs.size() && !output.is(tensors[k])) ++k;
    outputs.push_back(k < inputs.size() ? inputs[k]
                                        : operands.emplace_back(output, "actual").view());
  }
  const std::vector<verify::Scalar> scalars = to_scalars(keywords["scalars"]);
  verify::CheckOptions options{.accept = to_accept(keywords["accept"]),
                               .allow = to_names(keywords["allow"], "allow"),
                               .options = options_of(keywords)};
  const std::optional<Operand> prefill = prefill_of(keywords);
  if (prefill) options.prefill = prefill->view();
  LongWork work;
  options.progress = work.progress();
  verify::Report report =
      verify::check_signature(signature, inputs, outputs, scalars, options, verify::Caller::python);
  return {std::move(report.text), std::move(report.json), std::move(report.html)};
}

ReportParts compare(const Keywords& keywords) {
  const Operand expected(keywords["expected"], "expected");
  const Operand actual(keywords["actual"], "actual");
  verify::CompareOptions options{
      .accept = to_accept(keywords["accept"]),
      .threads = to_options(nb::none(), keywords["threads"]).threads,
      .allow = to_names(keywords["allow"], "allow"),
      .round_expected = static_cast<bool>(nb::bool_(nb::handle(keywords["round_expected"])))};
  const std::optional<Operand> prefill = prefill_of(keywords);
  if (prefill) options.prefill = prefill->view();
  LongWork work;
  options.progress = work.progress();
  verify::Report report =
      verify::compare_for(verify::Caller::python, expected.view(), actual.view(), options);
  return {std::move(report.text), std::move(report.json), std::move(report.html)};
}

std::pair<std::string, bool> selftest() {
  const WithoutGil released;
  verify::SelftestResult result = verify::selftest();
  return {std::move(result.text), result.passed};
}

}  // namespace

void bind_verify(nb::module_& module) {
  module.def("generate", generate);
  module.def("check", check);
  module.def("validate_reference", validate_reference);
  module.def("compare", compare);
  module.def("selftest", selftest);
}

}  // namespace exactops::python

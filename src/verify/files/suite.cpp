#include "verify/files/suite.hpp"

#include <algorithm>

#include "io/bytes.hpp"
#include "io/output_file.hpp"
#include "io/paths.hpp"
#include "verify/base/workers.hpp"
#include "verify/files/earlier_files.hpp"
#include "verify/files/suite_listing.hpp"
#include "verify/sweep/case_data.hpp"
#include "verify/sweep/case_list.hpp"
#include "verify/sweep/case_tensors.hpp"

namespace exactops::verify {
namespace {

namespace fs = std::filesystem;

std::vector<CaseSpec> list_contiguous_cases(const SignaturePtr& signature,
                                            const SweepOptions& options) {
  if (signature->has_dimensions)
    signature->blame("has a signature, and a suite's files cannot hold its cases");
  std::vector<CaseSpec> cases = list_cases_inside_domain(signature, options);
  std::erase_if(cases, [&](const CaseSpec& spec) {
    if (spec.layout == Layout::contiguous) return false;
    if (options.ids.empty()) return true;
    refuse(ErrorCode::argument, "a suite's tensors are contiguous, and those of '{}' are not",
           spec.id());
  });
  return cases;
}

// Marks the directory as unfinished, and replaces the earlier list of cases. From here on check
// refuses the directory until every case is written, and a later gen knows which cases are its own.
void begin_suite(const fs::path& directory, std::vector<std::string> names) {
  const EarlierFiles earlier(directory);
  earlier.require_replaceable({"suite.json", unfinished_name});
  const std::string list = suite_text(names);
  io::about_file(directory, [&] { fs::create_directories(directory); });
  io::write_text_file(directory / unfinished_name,
                      "exactops gen has not finished writing this suite. Run it again.\n");
  names.insert(names.end(), {"suite.json", unfinished_name});
  earlier.remove_all_but(names);
  io::write_text_file(directory / "suite.json", list);
}

}  // namespace

CaseOrigin origin_of(const CaseSpec& spec, const Options& options) {
  return {options.float64, spec.seed, spec.data == CaseData::ordinary ? Data::ordinary : Data::hard,
          spec.id()};
}

WrittenSuite write_suite(const fs::path& directory, const SignaturePtr& signature,
                         const SweepOptions& options, const CaseFormat& format) {
  const std::vector<CaseSpec> cases = list_contiguous_cases(signature, options);
  WrittenSuite suite;
  // Whatever can be refused is refused before the first write.
  for (const CaseSpec& spec : cases) {
    format.require_fit(spec.dtypes);
    format.require_fit({spec.result_type().dtype});
    require_room_for_case(directory / io::path_of(suite.ids.emplace_back(spec.id())),
                          spec.input_types().size(), true, format);
  }
  require_each_once(suite.ids, "the list of ids");
  // A user's reference may throw on any input that is not empty.
  const auto first_with_elements =
      std::find_if(cases.begin(), cases.end(),
                   [](const CaseSpec& spec) { return count_of(spec.result_type()) != 0; });
  if (signature->is_reference && first_with_elements != cases.end()) {
    make_case_tensors(*first_with_elements, options.options);
  }

  begin_suite(directory, suite.ids);
  const Workers workers(options.options.threads, options.progress);
  for (std::size_t i = 0; i < cases.size(); ++i) {
    const CaseSpec& spec = cases[i];
    const Case made = make_case_tensors(spec, options.options);
    const Tensor prefill = make_prefill(*spec.signature, made.inputs, made.golden);
    write_case(directory / io::path_of(suite.ids[i]),
               describe_case(*spec.signature, made, origin_of(spec, options.options)), made,
               &prefill, format);
    workers.report("writing cases", static_cast<std::int64_t>(i + 1), std::ssize(cases));
  }
  io::about_file(directory, [&] { fs::remove(directory / unfinished_name); });
  if (const std::string others = describe_unlisted_cases(directory, suite.ids); !others.empty()) {
    suite.warnings.push_back(others + ", or check will refuse it");
  }
  return suite;
}

}  // namespace exactops::verify

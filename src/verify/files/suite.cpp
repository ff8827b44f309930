#include "verify/files/suite.hpp"

#include <algorithm>

#include "io/bytes.hpp"
#include "io/output_file.hpp"
#include "io/paths.hpp"
#include "verify/base/workers.hpp"
#include "verify/cases/case_list.hpp"
#include "verify/cases/case_tensors.hpp"
#include "verify/files/case_directory.hpp"
#include "verify/files/earlier_files.hpp"
#include "verify/files/new_case.hpp"
#include "verify/files/suite_listing.hpp"
#include "verify/run/trial.hpp"

namespace exactops::verify {
namespace {

namespace fs = std::filesystem;

// In bytes. It is the limit of the common file systems.
constexpr std::size_t longest_directory_name = 255;

std::vector<CaseSpec> list_contiguous_cases(const SignaturePtr& signature,
                                            const SweepOptions& options) {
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

WrittenSuite write_suite(const fs::path& directory, const SignaturePtr& signature,
                         const SweepOptions& options, const CaseFormat& format) {
  const std::vector<CaseSpec> cases = list_contiguous_cases(signature, options);
  WrittenSuite suite;
  const auto describe = [&](const CaseSpec& spec) {
    return describe_case(spec, spec.id(), options.options.float64, options.accept, format);
  };
  // Whatever can be refused is refused before the first write.
  for (const CaseSpec& spec : cases) {
    const std::string& id = suite.ids.emplace_back(spec.id());
    if (id.size() > longest_directory_name) {
      refuse(
          ErrorCode::argument,
          "the id {} is too long for a directory's name, which has up to {} characters; give the "
          "dimensions and scalars shorter names",
          id, longest_directory_name);
    }
    require_room_for_case(directory / io::path_of(id), describe(spec), format);
  }
  require_each_once(suite.ids, "the list of ids");
  require_distinct_names(suite.ids);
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
    write_case(directory / io::path_of(suite.ids[i]),
               with_tensors(describe(cases[i]), make_case_tensors(cases[i], options.options)),
               format);
    workers.report("writing cases", static_cast<std::int64_t>(i + 1), std::ssize(cases));
  }
  io::about_file(directory, [&] { fs::remove(directory / unfinished_name); });
  if (const std::string others = describe_unlisted_cases(directory, suite.ids); !others.empty()) {
    suite.warnings.push_back(others + ", or check will refuse it");
  }
  return suite;
}

void write_case_with_outputs(const fs::path& directory, const SignaturePtr& signature,
                             const std::string& id, const Kernel& kernel,
                             const SweepOptions& options) {
  const CaseSpec spec = parse_case_id(id, signature);
  const CaseFormat format{.overwrite = read_case_json(directory).has_value()};
  const CaseJson description =
      describe_case(spec, spec.id(), options.options.float64, options.accept, format);
  require_room_for_case(directory, description, format);
  const Workers workers(options.options.threads, options.progress);
  const std::unique_ptr<KernelRunner> runner =
      make_runner(kernel, options, [&] { workers.report("running the kernel", 0, 1); });
  const Trial trial(spec, options.options, *runner);
  const bool has_outputs = trial.call(*runner).kind == Ending::Kind::returned;
  write_case(directory, with_tensors(description, make_case_tensors(spec, options.options)),
             format);
  for (std::size_t k = 0; has_outputs && k < description.outputs.size(); ++k) {
    io::OutputFile file(directory / (description.stem("actual", k) + ".npy"));
    file.write_tensor(trial.output(k));
    file.commit();
  }
}

}  // namespace exactops::verify

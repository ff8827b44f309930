#include "verify/files/suite.hpp"

#include "io/output_file.hpp"
#include "verify/base/workers.hpp"
#include "verify/sweep/case_data.hpp"
#include "verify/sweep/case_list.hpp"

namespace exactops::verify {

std::int64_t write_suite(const std::filesystem::path& directory, const ModelPtr& model,
                         const SweepOptions& options, const CaseFormat& format) {
  const std::vector<CaseSpec> cases = list_cases(model, options);
  const EarlierFiles earlier(directory);
  std::vector<std::string> names;
  for (const CaseSpec& spec : cases) {
    format.require_fit(spec.dtypes);
    // It refuses a directory that is not ours before any other is written.
    const EarlierFiles unused(directory / names.emplace_back(spec.id()));
  }

  const Workers workers(options.options.threads, options.progress);
  for (std::size_t i = 0; i < cases.size(); ++i) {
    const CaseSpec& spec = cases[i];
    const TensorType type = spec.result_type();
    Case made{make_inputs(spec, options.options), Tensor(type.dtype, type.shape)};
    spec.model->apply({made.inputs.begin(), made.inputs.end()}, made.golden, options.options);
    const Tensor prefill = make_prefill(*spec.model, made.inputs, made.golden);
    write_case(directory / names[i],
               {.operation = spec.model->operation,
                .float64 = options.options.float64,
                .seed = spec.seed,
                .data = spec.data == CaseData::ordinary ? Data::ordinary : Data::hard,
                .id = names[i]},
               made, &prefill, format);
    workers.report("writing cases", static_cast<std::int64_t>(i + 1), std::ssize(cases));
  }
  io::OutputFile list(directory / "suite.json");
  list.write_text(suite_text(names));
  list.commit();
  names.emplace_back("suite.json");
  earlier.remove_all_but(names);
  return std::ssize(cases);
}

}  // namespace exactops::verify

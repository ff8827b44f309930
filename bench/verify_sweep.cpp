// Times the sweep's own share: all of a sweep but its calls of the kernel.
#include <chrono>
#include <cstdio>
#include <exception>
#include <stdexcept>

#include <exactops/verify/sweep.hpp>

#include "core/text.hpp"
#include "verify/signature/signature.hpp"

namespace exactops::bench {
namespace {

using Clock = std::chrono::steady_clock;

void time_sweep(verify::Operator op, const verify::SweepOptions& options, std::string_view what) {
  Clock::duration in_kernel{};
  const auto kernel = [&](const verify::SweepCase& given) {
    const Clock::time_point start = Clock::now();
    const bool keeps = op == verify::Operator::eye_diagonal;
    verify::apply(given.operation, keeps ? std::vector<ConstView>{given.output} : given.inputs,
                  given.output, {});
    in_kernel += Clock::now() - start;
  };
  const Clock::time_point start = Clock::now();
  const verify::SweepReport report = verify::sweep({op}, kernel, options);
  const std::chrono::duration<double> own = Clock::now() - start - in_kernel;
  if (!report.passed) throw std::logic_error(report.text);
  fmt::print("{:<18} {:<24} {:>6} cases {:>6.2f} s\n", verify::operator_info(op).name, what,
             report.cases, own.count());
}

}  // namespace
}  // namespace exactops::bench

int main() try {
  using namespace exactops;
  for (const verify::OperatorInfo& info : verify::all_operators()) {
    for (const std::vector<DType>& dtypes : verify::signature_of({info.op})->dtype_combinations()) {
      bench::time_sweep(info.op, {.dtypes = {dtypes}},
                        join(
                            dtypes, [](DType dtype) { return name_of(dtype); }, "+"));
    }
  }
  bench::time_sweep(verify::Operator::mul, {.layouts = {"all"}}, "every dtype and layout");
  return 0;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}

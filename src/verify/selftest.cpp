#include "verify/selftest.hpp"

#include <cstring>
#include <map>

#include <exactops/verify/check.hpp>

#include "core/text.hpp"
#include "verify/files/golden_vectors.hpp"
#include "verify/operators/operations.hpp"

namespace exactops::verify {
namespace {

// NOLINTNEXTLINE(modernize-avoid-c-arrays): too many lines for a deduced std::array
constexpr const char* golden_lines[] = {
#include "golden_lines.inc"
};

std::int64_t count_differences(const GoldenCase& golden, Backend backend) {
  Tensor actual(golden.expected.dtype(), golden.expected.shape());
  // Not zero, so that an element which is never written shows.
  std::memset(actual.data(), 0xA5, static_cast<std::size_t>(actual.byte_count()));
  verify::apply(golden.operation, {golden.inputs.begin(), golden.inputs.end()}, actual,
                {backend, 1, golden.rule});
  return compare(golden.expected, actual, {.accept = "bits"}).mismatches;
}

}  // namespace

SelftestResult selftest() {
  struct Row {
    std::int64_t results = 0;
    std::map<std::string_view, std::int64_t> wrong;
  };
  std::map<std::string, Row> rows;
  const std::string text = join(
      golden_lines, [](const char* line) { return line; }, "\n");
  for (const GoldenCase& golden : parse_golden(text)) {
    const OperatorInfo& op = operator_info(golden.operation.op);
    // An operator that only moves bits has one row for all dtypes.
    Row& row = rows[golden.expected.shape().size() == 1 ? golden.path : std::string(op.name)];
    row.results += count_of(type_of(golden.expected));
    for (const Backend& each : backends())
      row.wrong[each.name()] += count_differences(golden, each);
  }

  std::string table = fmt::format("{:<32}{:>8}", "path", "results");
  for (const Backend& each : backends()) table += fmt::format("{:>10}", each.name());
  int passed = 0;
  int failed = 0;
  for (auto& [path, row] : rows) {
    table += fmt::format("\n{:<32}{:>8}", path, row.results);
    for (const Backend& each : backends()) {
      const std::int64_t wrong = row.wrong[each.name()];
      ++(wrong == 0 ? passed : failed);
      table += fmt::format("{:>10}", wrong == 0 ? "ok" : fmt::format("{} bad", wrong));
    }
  }
  table += fmt::format("\n{} passed, {} failed\n", passed, failed);
  return {failed == 0 && passed > 0, table};
}

}  // namespace exactops::verify

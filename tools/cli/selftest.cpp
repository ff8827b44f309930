#include <cstring>
#include <map>

#include "commands.hpp"
#include "core/text.hpp"
#include "verify/golden.hpp"

namespace exactops::cli {
namespace {

// NOLINTNEXTLINE(modernize-avoid-c-arrays): too many lines for a deduced std::array
constexpr const char* golden_lines[] = {
#include "golden_lines.inc"
};

std::int64_t count_differences(const verify::GoldenCase& golden, Backend backend) {
  Tensor actual(golden.expected.dtype(), golden.expected.shape());
  // Not zero, so that an element which is never written shows.
  const std::int64_t bytes = count_of(type_of(actual)) * size_of(actual.dtype());
  std::memset(actual.data(), 0xA5, static_cast<std::size_t>(bytes));
  verify::apply(golden.operation, {golden.inputs.begin(), golden.inputs.end()}, actual,
                {backend, 1, golden.rule});
  return verify::compare(golden.expected, actual, {.accept = "bits"}).mismatches;
}

}  // namespace

int selftest(const Arguments& /*arguments*/) {
  struct Row {
    std::int64_t results = 0;
    std::map<std::string_view, std::int64_t> wrong;
  };
  std::map<std::string, Row> rows;
  const std::string text = join(
      golden_lines, [](const char* line) { return line; }, "\n");
  for (const verify::GoldenCase& golden : verify::parse_golden(text)) {
    const verify::OperatorInfo& op = verify::operator_info(golden.operation.op);
    // An operator that only moves bits has one row for all dtypes.
    Row& row = rows[golden.expected.shape().size() == 1 ? golden.path : std::string(op.name)];
    row.results += count_of(type_of(golden.expected));
    for (const Backend& each : backends())
      row.wrong[each.name()] += count_differences(golden, each);
  }

  fmt::print("{:<32}{:>8}", "path", "results");
  for (const Backend& each : backends()) fmt::print("{:>10}", each.name());
  int passed = 0;
  int failed = 0;
  for (auto& [path, row] : rows) {
    fmt::print("\n{:<32}{:>8}", path, row.results);
    for (const Backend& each : backends()) {
      const std::int64_t wrong = row.wrong[each.name()];
      ++(wrong == 0 ? passed : failed);
      fmt::print("{:>10}", wrong == 0 ? "ok" : fmt::format("{} bad", wrong));
    }
  }
  fmt::print("\n{} passed, {} failed\n", passed, failed);
  return failed == 0 && passed > 0 ? status_done : status_failed;
}

}  // namespace exactops::cli

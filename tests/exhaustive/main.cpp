// The exhaustive tier's command line and report.
#include <algorithm>
#include <charconv>
#include <chrono>
#include <cstdio>
#include <stdexcept>
#include <string_view>

#include <fmt/format.h>

#include <exactops/backend.hpp>

#include "check.hpp"

namespace exhaustive {
namespace {

constexpr std::string_view usage = R"(usage: exactops_exhaustive [--slice N] [--seed S] [NAME]
Holds the definitions and every backend to independent oracles, over whole input spaces.
  --slice N  check about 1/N of each large space, and at least a million cases of it
  --seed S   picks the slice and the structured cases (default 0)
  NAME       only the spaces whose name contains this, such as mul-float16 or atan-grad
)";

struct Arguments {
  Selection selection;
  std::string_view filter;
  bool help = false;
};

// fmt::join draws a false overflow warning from GCC 12.
std::string listed(const auto& items) {
  std::string text;
  for (const auto& item : items) text += fmt::format("{}{}", text.empty() ? "" : ", ", item);
  return text;
}

std::uint64_t parse_number(std::string_view option, std::string_view text, std::uint64_t least) {
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size() || value < least) {
    throw std::invalid_argument(
        fmt::format("{} is '{}'; it must be an integer from {} to 2^64 - 1", option, text, least));
  }
  return value;
}

Arguments parse_arguments(int argc, char** argv) {
  Arguments arguments;
  for (int i = 1; i < argc; ++i) {
    const std::string_view word = argv[i];
    const auto value = [&] { return ++i < argc ? argv[i] : ""; };
    if (word == "--help" || word == "-h") {
      arguments.help = true;
    } else if (word == "--slice") {
      arguments.selection.slice = parse_number(word, value(), 1);
    } else if (word == "--seed") {
      arguments.selection.seed = parse_number(word, value(), 0);
    } else if (word.starts_with('-') || !arguments.filter.empty()) {
      throw std::invalid_argument(fmt::format("unexpected argument '{}'; see --help", word));
    } else {
      arguments.filter = word;
    }
  }
  return arguments;
}

std::vector<Space> select_spaces(std::string_view filter) {
  std::vector<Space> spaces;
  std::vector<std::string> names;
  for (const Space& space : all_spaces()) {
    names.push_back(space.name());
    if (names.back().find(filter) != std::string::npos) spaces.push_back(space);
  }
  if (spaces.empty()) {
    throw std::invalid_argument(
        fmt::format("no space's name contains '{}'; they are {}", filter, listed(names)));
  }
  return spaces;
}

// One line a space, which grows by tenths, so that it reads as well in a log as on a terminal.
Outcome check_showing_progress(const Space& space, Selection selection) {
  fmt::print(stderr, "{}", space.name());
  int tenths_shown = 0;
  Outcome outcome = check(space, selection, [&](double share) {
    const int tenths = static_cast<int>(share * 10);
    if (tenths > tenths_shown) fmt::print(stderr, " {}0%", tenths);
    tenths_shown = tenths;
  });
  fmt::print(stderr, " done\n");
  for (const std::string& example : outcome.examples) fmt::print(stderr, "  {}\n", example);
  return outcome;
}

bool is_complete(const KernelCoverage& coverage) {
  return std::ranges::count(coverage.lines, 0U) == 0 && coverage.lost_carries != 0;
}

std::string describe(const KernelCoverage& coverage) {
  return fmt::format("Cases on the kernel rule's lines 1 to 8: {}. Lost carries: {}.{}\n",
                     listed(coverage.lines), coverage.lost_carries,
                     is_complete(coverage) ? "" : " FAILED: none may be 0.");
}

int run(const Arguments& arguments) {
  const std::vector<Space> spaces = select_spaces(arguments.filter);
  std::string table = fmt::format("{:<20}{:>12}{:>10}{:>9}{:>12}\n", "space", "cases", "by MPFR",
                                  "seconds", "mismatches");
  std::string notes;
  std::size_t failed = 0;
  for (const Space& space : spaces) {
    const auto start = std::chrono::steady_clock::now();
    const Outcome outcome = check_showing_progress(space, arguments.selection);
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    table += fmt::format("{:<20}{:>12}{:>10}{:>9.1f}{:>12}\n", space.name(), outcome.cases,
                         outcome.mpfr_cases, elapsed.count(), outcome.mismatches);
    const bool kernel_rule = space.operation == Operation::mul_kernel_rule;
    if (kernel_rule) notes += describe(outcome.coverage);
    if (space.operation == Operation::narrow) {
      notes += fmt::format("{} holds the definition only: a backend narrows inside an operator.\n",
                           space.name());
    }
    if (outcome.mismatches != 0 || (kernel_rule && !is_complete(outcome.coverage))) ++failed;
  }
  std::vector<std::string_view> backends;
  for (const exactops::Backend& backend : exactops::backends()) backends.push_back(backend.name());
  fmt::print("\nBackends: {}. Slice 1/{}, seed {}.\n{}\n{}\n{} passed, {} failed\n",
             listed(backends), arguments.selection.slice, arguments.selection.seed, notes, table,
             spaces.size() - failed, failed);
  return failed == 0 ? 0 : 1;
}

}  // namespace
}  // namespace exhaustive

int main(int argc, char** argv) {
  try {
    const exhaustive::Arguments arguments = exhaustive::parse_arguments(argc, argv);
    if (!arguments.help) return exhaustive::run(arguments);
    fmt::print("{}", exhaustive::usage);
    return 0;
  } catch (const std::exception& error) {
    fmt::print(stderr, "exactops_exhaustive: {}\n", error.what());
    return 2;
  }
}

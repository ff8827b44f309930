#include "verify/files/suite_listing.hpp"

#include <algorithm>
#include <set>

#include "io/bytes.hpp"
#include "io/paths.hpp"
#include "verify/base/wording.hpp"
#include "verify/files/case_directory.hpp"

namespace exactops::verify {
namespace {

namespace fs = std::filesystem;

// Returns the names in order, and leaves out hidden directories.
std::vector<std::string> subdirectories_of(const fs::path& directory) {
  std::vector<std::string> names;
  io::about_file(directory, [&] {
    for (const fs::directory_entry& entry : fs::directory_iterator(directory)) {
      const std::string name = io::text_of(entry.path().filename());
      if (entry.is_directory() && !name.starts_with('.')) names.push_back(name);
    }
  });
  std::sort(names.begin(), names.end());
  return names;
}

// Also returns false for a directory that we may not read, such as lost+found.
bool has_file(const fs::path& directory, const char* file) {
  std::error_code ignored;
  return fs::exists(directory / file, ignored);
}

void require_finished(const fs::path& directory) {
  if (!has_file(directory, unfinished_name)) return;
  refuse(ErrorCode::argument,
         "{}: the suite is incomplete, since gen was stopped or is still running ({} is there); "
         "run gen again",
         directory.string(), unfinished_name);
}

// Without suite.json, nothing shows whether some of a suite's cases are missing.
void require_no_part_of_suite(const fs::path& directory) {
  for (const std::string& name : subdirectories_of(directory)) {
    const fs::path path = directory / io::path_of(name);
    if (!has_file(path, "case.json") || read_case_json(path).value().id != name) continue;
    refuse(ErrorCode::argument,
           "{}: it has cases of a suite, such as {}, but no suite.json, so the suite may be "
           "incomplete: gen was stopped, or that file was lost. Run gen again, or list just these "
           R"(cases in a suite.json: {{"format_version": 1, "cases": [...]}})",
           directory.string(), name);
  }
}

}  // namespace

std::vector<std::string> list_suite(const fs::path& directory) {
  require_finished(directory);
  if (const auto listed = read_suite_json(directory)) {
    require_each_once(*listed, (directory / "suite.json").string());
    const std::string others = describe_unlisted_cases(directory, *listed);
    if (!others.empty()) refuse(ErrorCode::argument, "{}", others);
    return *listed;
  }
  require_no_part_of_suite(directory);
  std::vector<std::string> names = subdirectories_of(directory);
  if (std::none_of(names.begin(), names.end(), [&](const std::string& name) {
        return has_file(directory / io::path_of(name), "case.json");
      })) {
    refuse(ErrorCode::argument,
           "{}: it has no case.json, and no directory that has one; gen writes them",
           directory.string());
  }
  return names;
}

void require_no_suite(const fs::path& directory) {
  require_finished(directory);
  if (has_file(directory, "suite.json")) {
    refuse(ErrorCode::argument,
           "{}: it has both case.json and suite.json, so it could be one case or a suite; move "
           "one of them away",
           directory.string());
  }
  require_no_part_of_suite(directory);
}

std::string describe_unlisted_cases(const fs::path& directory,
                                    const std::vector<std::string>& listed) {
  // A list that was written by hand may have "./a" or "a/b".
  std::set<fs::path> known;
  for (const std::string& name : listed) {
    const fs::path path = io::path_of(name).lexically_normal();
    if (!path.empty()) known.insert(*path.begin());
  }
  std::vector<std::string> others = subdirectories_of(directory);
  std::erase_if(others, [&](const std::string& name) {
    const fs::path path = directory / io::path_of(name);
    return known.contains(io::path_of(name)) ||
           (!has_file(path, "case.json") && !has_file(path, "suite.json"));
  });
  if (others.empty()) return "";
  return fmt::format(
      "{}: suite.json does not list {} there, such as {}, which would go unchecked. If two suites "
      "were merged, give each its own directory",
      directory.string(), counted(std::ssize(others), "case"), others[0]);
}

void require_each_once(std::vector<std::string> names, std::string_view list) {
  std::sort(names.begin(), names.end());
  const auto repeated = std::adjacent_find(names.begin(), names.end());
  if (repeated != names.end()) refuse(ErrorCode::argument, "{} has {} twice", list, *repeated);
}

}  // namespace exactops::verify

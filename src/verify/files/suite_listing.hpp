// Which cases a directory holds. A pass must cover them all, so a directory that leaves this in
// doubt is refused.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace exactops::verify {

// The names of the cases' directories: those in suite.json, or without it all that there are.
std::vector<std::string> list_suite(const std::filesystem::path& directory);

// For a directory that has a case.json. Throws if it holds a suite too, or part of one.
void require_no_suite(const std::filesystem::path& directory);

// Empty, unless the directory holds cases or suites other than the `listed` ones.
std::string describe_unlisted_cases(const std::filesystem::path& directory,
                                    const std::vector<std::string>& listed);

// `list` is what the refusal calls the names.
void require_each_once(std::vector<std::string> names, std::string_view list);

}  // namespace exactops::verify

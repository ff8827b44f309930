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

// Throws if a case's directory also has a suite, or part of one.
void require_no_suite(const std::filesystem::path& directory);

// Returns a message if the directory has cases or suites that are not `listed`, or else nothing.
std::string describe_unlisted_cases(const std::filesystem::path& directory,
                                    const std::vector<std::string>& listed);

// Throws if a name is repeated. `list` names the list in the message.
void require_each_once(std::vector<std::string> names, std::string_view list);

}  // namespace exactops::verify

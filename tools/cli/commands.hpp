// The subcommands. Each returns the exit status, and throws for bad usage or input.
#pragma once

#include "arguments.hpp"

namespace exactops::cli {

inline constexpr int status_done = 0;
inline constexpr int status_failed = 1;
inline constexpr int status_bad_input = 2;

// Parses the command line, and runs the subcommand that it names.
int execute(int argc, char** argv);

int run(const Arguments& arguments);
int check(const Arguments& arguments);
int compare(const Arguments& arguments);
int gen(const Arguments& arguments);
int show(const Arguments& arguments);
int selftest(const Arguments& arguments);
int info(const Arguments& arguments);

// Writes the message as an error to the files that check's --junit and --html name.
void write_error_reports(const Arguments& arguments, const std::string& message);

}  // namespace exactops::cli

// The process: its signals, its standard streams and its exit status.
#include <algorithm>
#include <csignal>
#include <cstdio>
#include <exception>
#include <new>
#include <string>

#include "commands.hpp"

int main(int argc, char** argv) {
#ifdef SIGXFSZ
  // A file size limit is then an error that can be reported and cleaned up after.
  std::signal(SIGXFSZ, SIG_IGN);
#endif
  try {
    const int status = exactops::cli::execute(argc, argv);
    if (std::fflush(stdout) == 0) return status;
    std::perror("exactops: cannot write to standard output");
  } catch (const std::bad_alloc&) {
    std::fputs("exactops: out of memory: the tensors are too large for this machine\n", stderr);
  } catch (const std::exception& error) {
    // One line, even where an argument ends in the carriage return of a script from Windows.
    std::string message = error.what();
    std::replace_if(
        message.begin(), message.end(), [](unsigned char c) { return c < ' '; }, '?');
    std::fprintf(stderr, "exactops: %s\n", message.c_str());
  }
  return exactops::cli::status_bad_input;
}

// The process: its arguments, its signals, its standard streams and its exit status.
#include <atomic>
#include <clocale>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <filesystem>
#include <new>
#include <string>
#include <vector>

#include "commands.hpp"

namespace exactops::cli {
namespace {

// The process still dies of the signal, so that a shell's loop stops at Ctrl-C.
void clean_up_and_die(int signal) {
  library::remove_temporary_files();
  std::signal(signal, SIG_DFL);
#ifndef _WIN32
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, signal);
  pthread_sigmask(SIG_UNBLOCK, &only, nullptr);
#endif
  std::raise(signal);
}

void handle_signals() {
#ifdef _WIN32
  const auto fatal = {SIGINT, SIGTERM, SIGABRT};
#else
  const auto fatal = {SIGINT, SIGTERM, SIGABRT, SIGHUP, SIGQUIT, SIGPIPE, SIGXCPU, SIGALRM};
  // A file size limit is then an error that can be reported and cleaned up after.
  std::signal(SIGXFSZ, SIG_IGN);
#endif
  for (const int signal : fatal) {
    // A signal that was ignored, as SIGHUP is under nohup, stays ignored.
    if (std::signal(signal, clean_up_and_die) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
}

std::atomic<bool> has_finished = false;

// libgomp calls exit(1) if it cannot start a thread, and 1 is the status of a failed check.
void on_exit_call() {
  if (has_finished) return;
  library::remove_temporary_files();
  std::fputs("exactops: cannot start threads; allow more memory, or pass --threads 1\n", stderr);
  std::_Exit(status_bad_input);
}

int execute_and_report(int argc, char** argv) {
  try {
    const int status = execute(argc, argv);
    // A write that failed earlier leaves nothing to flush.
    if (std::fflush(stdout) == 0 && std::ferror(stdout) == 0) return status;
    std::perror("exactops: cannot write to standard output");
  } catch (const std::bad_alloc&) {
    std::fputs("exactops: out of memory: the tensors are too large for this machine\n", stderr);
  } catch (const std::exception& error) {
    // One line, even where an argument ends in the carriage return of a script from Windows.
    std::fprintf(stderr, "exactops: %s\n", library::one_line(error.what()).c_str());
  }
  return status_bad_input;
}

int run_process(int argc, char** argv) {
  handle_signals();
  std::atexit(on_exit_call);
  const int status = execute_and_report(argc, argv);
  has_finished = true;
  return status;
}

}  // namespace
}  // namespace exactops::cli

#ifdef _WIN32
// The arguments of main would be in a code page that lacks most characters.
int wmain(int argc, wchar_t** wide) {
  // Microsoft's std::filesystem then gives messages their paths in UTF-8, as MinGW's always does.
  std::setlocale(LC_CTYPE, ".UTF8");
  std::vector<std::string> arguments;
  for (int i = 0; i < argc; ++i) {
    const std::u8string text = std::filesystem::path(wide[i]).u8string();
    arguments.emplace_back(text.begin(), text.end());
  }
  std::vector<char*> argv;
  for (std::string& argument : arguments) argv.push_back(argument.data());
  argv.push_back(nullptr);
  return exactops::cli::run_process(argc, argv.data());
}
#else
int main(int argc, char** argv) { return exactops::cli::run_process(argc, argv); }
#endif

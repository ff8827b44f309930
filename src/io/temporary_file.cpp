#include "io/temporary_file.hpp"

#include <atomic>
#include <csignal>
#include <random>
#include <system_error>

#include <fmt/format.h>

#ifdef _WIN32
#include <io.h>
#else
#include <unistd.h>
#endif

namespace exactops::io {
namespace {

namespace fs = std::filesystem;

std::list<fs::path> live_files;
// A spin lock, since a signal handler cannot take a mutex.
std::atomic_flag locked;

void lock() {
  while (locked.test_and_set(std::memory_order_acquire)) {
  }
}

#ifdef _WIN32
// Windows runs a handler on a thread of its own.
using SignalMask = int;
SignalMask block_signals() { return 0; }
void restore_signals(const SignalMask&) {}
void remove_file(const fs::path& path) { _wunlink(path.c_str()); }
#else
using SignalMask = sigset_t;
SignalMask block_signals() {
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, &before);
  return before;
}
void restore_signals(const SignalMask& mask) { pthread_sigmask(SIG_SETMASK, &mask, nullptr); }
void remove_file(const fs::path& path) { unlink(path.c_str()); }
#endif

// Signals wait meanwhile, or a handler on this thread would wait for the lock for ever.
class LiveFilesLock {
 public:
  LiveFilesLock() { lock(); }
  LiveFilesLock(const LiveFilesLock&) = delete;
  LiveFilesLock& operator=(const LiveFilesLock&) = delete;
  ~LiveFilesLock() {
    locked.clear(std::memory_order_release);
    restore_signals(before_);
  }

 private:
  SignalMask before_ = block_signals();
};

}  // namespace

TemporaryFile::TemporaryFile(const fs::path& directory) {
  std::random_device random;
  const fs::path name = directory / fmt::format(".exactops-{:08x}{:08x}.tmp", random(), random());
  const LiveFilesLock guard;
  entry_ = live_files.insert(live_files.end(), name);
  stream.open(name, std::ios::binary);
}

TemporaryFile::~TemporaryFile() {
  stream.close();
  remove_file(path());
  const LiveFilesLock guard;
  live_files.erase(entry_);
}

void remove_temporary_files_before_exit() {
  block_signals();
  lock();
  for (const fs::path& file : live_files) remove_file(file);
}

}  // namespace exactops::io

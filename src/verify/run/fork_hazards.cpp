#include "verify/run/fork_hazards.hpp"

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>
#include <optional>
#include <system_error>
#include <utility>

#ifdef __linux__
#include <dlfcn.h>
#include <link.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <ctime>
#endif
#ifdef _OPENMP
#include <omp.h>
#endif

#include "core/text.hpp"

namespace exactops::verify {

void end_openmp_threads() {
#if defined(_OPENMP) && !defined(KMP_VERSION_MAJOR)
  omp_pause_resource_all(omp_pause_soft);
#endif
#ifdef __linux__
  // The kernel may use another copy of libgomp than we do, since each wheel bundles its own.
  std::vector<std::string> libraries;
  dl_iterate_phdr(
      [](dl_phdr_info* library, std::size_t /*size*/, void* names) {
        static_cast<std::vector<std::string>*>(names)->emplace_back(library->dlpi_name);
        return 0;
      },
      &libraries);
  for (const std::string& path : libraries) {
    if (path.find("libgomp") == std::string::npos) continue;
    void* const library = dlopen(path.c_str(), RTLD_LAZY | RTLD_NOLOAD);
    if (library == nullptr) continue;
    // LLVM's runtime is sometimes installed under this name. It survives a fork by itself.
    const bool is_llvm = dlsym(library, "__kmpc_fork_call") != nullptr;
    if (void* const pause = dlsym(library, "omp_pause_resource_all"); pause && !is_llvm) {
      constexpr int soft_pause = 1;
      reinterpret_cast<int (*)(int)>(pause)(soft_pause);
    }
    dlclose(library);
  }
#endif
}

std::string find_opened_device() {
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd", ignored)) {
    std::string file = std::filesystem::read_symlink(entry, ignored).string();
    for (const char* device : {"/dev/nvidia-uvm", "/dev/kfd", "/dev/davinci"}) {
      if (file.starts_with(device)) return file;
    }
  }
  return "";
}

#if defined(__linux__) && defined(SYS_futex)

namespace {

// A thread that sleeps until another thread of its process changes a word.
struct FutexWait {
  std::uint64_t address;
  std::uint32_t value;
  bool has_timeout;
  bool is_on_own_stack;
};

std::vector<std::string> threads_of(int process) {
  std::vector<std::string> threads;
  std::error_code ignored;
  for (const auto& entry :
       std::filesystem::directory_iterator(fmt::format("/proc/{}/task", process), ignored)) {
    threads.push_back(entry.path().string());
  }
  return threads;
}

std::optional<FutexWait> futex_wait_of(const std::string& thread) {
  // The file has the number of the system call, its six arguments, and the stack pointer.
  std::ifstream file(thread + "/syscall");
  long number = -1;
  std::array<std::uint64_t, 7> fields{};
  file >> number >> std::hex;
  for (std::uint64_t& field : fields) file >> field;
  const auto [address, operation, value, timeout, unused_5, unused_6, stack] = fields;
  if (!file || number != SYS_futex || (operation & FUTEX_PRIVATE_FLAG) == 0) return std::nullopt;
  constexpr std::uint64_t size_of_a_few_frames = 1024;
  return FutexWait{address, static_cast<std::uint32_t>(value), timeout != 0,
                   address >= stack && address - stack < size_of_a_few_frames};
}

bool has_changed_in(int process, const FutexWait& wait) {
  std::ifstream memory;
  // A buffer would read ahead, perhaps into a page that is not mapped.
  memory.rdbuf()->pubsetbuf(nullptr, 0);
  memory.open(fmt::format("/proc/{}/mem", process), std::ios::binary);
  std::uint32_t word = 0;
  memory.seekg(static_cast<std::streamoff>(wait.address));
  return memory.read(reinterpret_cast<char*>(&word), sizeof(word)) && word != wait.value;
}

std::int64_t cpu_nanoseconds_of(int process) {
  clockid_t clock{};
  timespec time{};
  if (clock_getcpuclockid(process, &clock) == 0) clock_gettime(clock, &time);
  return std::int64_t{time.tv_sec} * 1000000000 + time.tv_nsec;
}

}  // namespace

LostThreads::LostThreads(int child) : child_(child), threads_(threads_of(getpid())) {}

bool LostThreads::were_given_work() const {
  return std::ranges::any_of(threads_, [&](const std::string& thread) {
    // A thread with a timeout may have woken and changed its word here, since the fork.
    const std::optional<FutexWait> wait = futex_wait_of(thread);
    return wait && !wait->has_timeout && has_changed_in(child_, *wait);
  });
}

bool LostThreads::have_stalled_the_child() {
  const auto sleeps_for_ever = [](const std::string& thread) {
    const std::optional<FutexWait> wait = futex_wait_of(thread);
    return wait && !wait->has_timeout;
  };
  const bool is_asleep = std::ranges::all_of(threads_of(child_), sleeps_for_ever);
  const std::int64_t cpu_time = cpu_nanoseconds_of(child_);
  if (std::exchange(child_cpu_nanoseconds_, cpu_time) != cpu_time || !is_asleep) return false;
  return std::ranges::any_of(threads_, [&](const std::string& thread) {
    // From Python 3.13 on, a thread that waits for a lock has its word on its own stack, and a
    // child forgets such waiters. The word then cannot show whether the thread was given work.
    const std::optional<FutexWait> wait = futex_wait_of(thread);
    return wait && (wait->is_on_own_stack || has_changed_in(child_, *wait));
  });
}

#else

LostThreads::LostThreads(int child) : child_(child) {}

bool LostThreads::were_given_work() const { return false; }

bool LostThreads::have_stalled_the_child() { return false; }

#endif

}  // namespace exactops::verify

// Every call works on a stack of 64 KiB, and on a smaller one it faults at the guard page.
#include <pthread.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <functional>

#include "support/plans.hpp"

namespace exactops::test {
namespace {

// A stack above one guard page, with the host's zeroed data below that. A forked child shares it.
class Stack {
 public:
  explicit Stack(std::size_t bytes)
      : bytes_(bytes),
        mapping_(static_cast<char*>(mmap(nullptr, below + page_ + bytes, PROT_READ | PROT_WRITE,
                                         MAP_SHARED | MAP_ANONYMOUS, -1, 0))) {
    EXPECT_EQ(mprotect(mapping_ + below, page_, PROT_NONE), 0);
    pthread_attr_init(&attributes_);
    is_allowed_ = pthread_attr_setstack(&attributes_, mapping_ + below + page_, bytes) == 0;
  }
  Stack(const Stack&) = delete;
  Stack& operator=(const Stack&) = delete;
  ~Stack() {
    pthread_attr_destroy(&attributes_);
    munmap(mapping_, below + page_ + bytes_);
  }

  [[nodiscard]] bool is_allowed() const { return is_allowed_; }
  [[nodiscard]] bool has_spared_the_host() const {
    return std::all_of(mapping_, mapping_ + below, [](char byte) { return byte == 0; });
  }

  void run(std::function<void()> call) {
    const auto start = [](void* state) -> void* {
      (*static_cast<std::function<void()>*>(state))();
      return nullptr;
    };
    pthread_t thread{};
    ASSERT_EQ(pthread_create(&thread, &attributes_, start, &call), 0);
    pthread_join(thread, nullptr);
  }

 private:
  static constexpr std::size_t below = 256 << 10;
  std::size_t page_ = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  std::size_t bytes_;
  char* mapping_;
  pthread_attr_t attributes_{};
  bool is_allowed_;
};

TEST(SmallStack, EveryPathAndLayoutFitsIn64KiB) {
  Stack stack(64 << 10);
  if (!stack.is_allowed()) GTEST_SKIP() << "this system has no stacks so small";
  for (const DTypePath& path : all_paths()) {
    // The last has the most dimensions, each of which takes a frame.
    for (const Shape& shape :
         {Shape{8, 3}, Shape{70, 99}, Shape{2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 3}}) {
      for (const bool scatters : {false, true}) {
        Scenario scenario(path, shape);
        for (Placement& input : scenario.inputs) {
          std::int64_t stride = 1;
          for (std::size_t axis = 0; axis < input.shape.size(); stride *= input.shape[axis++]) {
            input.strides[axis] = stride;
          }
          if (input.shape.size() > shape.size()) {
            for (std::int64_t& each : input.strides) each /= 3;
            input.strides[0] = stride / 3;
          }
        }
        for (std::int64_t& stride : scenario.out.strides) stride *= scatters ? 2 : 1;
        scenario.place_apart();
        const Expectation expectation(scenario);
        stack.run([&] { EXPECT_TRUE(expectation.holds_everywhere(1)); });
      }
    }
  }
  EXPECT_TRUE(stack.has_spared_the_host());
}

TEST(SmallStack, OneThatIsTooSmallFaultsAtItsGuard) {
#ifdef __has_feature
#if __has_feature(address_sanitizer)
  GTEST_SKIP() << "AddressSanitizer keeps the buffers off the stack";
#endif
#endif
  Stack stack(20 << 10);
  if (!stack.is_allowed()) GTEST_SKIP() << "this system has no stacks so small";
  Scenario scenario(path_of(Operator::mul, DType::float32), {8, 3});
  scenario.inputs[1] = {DType::float32, {3}};
  ASSERT_FALSE(plans_of(scenario).fast_path);
  ASSERT_TRUE(plans_of(scenario).tiles.buffered.any());
  Tensor memory = Expectation(scenario).fresh_memory();
  const pid_t child = fork();
  ASSERT_GE(child, 0);
  if (child == 0) {
    const rlimit no_core{};
    setrlimit(RLIMIT_CORE, &no_core);
    stack.run([&] { scenario.run(bytes_of(memory), {}); });
    _exit(0);
  }
  int status = 0;
  ASSERT_EQ(waitpid(child, &status, 0), child);
  EXPECT_TRUE(stack.has_spared_the_host());
  EXPECT_NE(status, 0);
}

}  // namespace
}  // namespace exactops::test

// T5: tensors that start or end against a protected page. A stray load or store crashes the test.
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <cstring>

#include "support/scenario.hpp"

namespace exactops::test {
namespace {

// Usable memory between two protected pages.
class Fenced {
 public:
  Fenced()
      : mapping_(mmap(nullptr, size + 2 * page_, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)) {
    EXPECT_EQ(mprotect(begin(), size, PROT_READ | PROT_WRITE), 0);
  }
  Fenced(const Fenced&) = delete;
  Fenced& operator=(const Fenced&) = delete;
  ~Fenced() { munmap(mapping_, size + 2 * page_); }

  // Copies a tensor's bytes against one of the pages, and returns where they start.
  std::byte* place(const Placement& tensor, const std::byte* memory, bool at_end) {
    std::byte* start = at_end ? begin() + size - tensor.bytes() : begin();
    std::memcpy(start, memory + tensor.start, static_cast<std::size_t>(tensor.bytes()));
    return start;
  }

 private:
  static constexpr std::size_t size = 8 << 20;
  std::byte* begin() { return static_cast<std::byte*>(mapping_) + page_; }

  std::size_t page_ = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  void* mapping_;
};

class GuardPages : public testing::Test {
 protected:
  void expect_contained(Scenario scenario, const std::vector<Backend>& chosen, int threads) {
    scenario.place_apart();
    const Expectation expectation(scenario);
    const auto view_at = [](Placement tensor, std::byte* start) {
      tensor.start = 0;
      return tensor.view_in(start);
    };
    for (const Backend& backend : chosen) {
      for (const bool at_end : {false, true}) {
        Tensor memory = expectation.fresh_memory();
        std::vector<ConstView> inputs;
        for (const Placement& input : scenario.inputs) {
          inputs.push_back(
              view_at(input, fenced_[1 + inputs.size()].place(input, bytes_of(memory), at_end)));
        }
        std::byte* out = fenced_[0].place(scenario.out, bytes_of(memory), at_end);
        const Options options{backend, threads, scenario.path.rule};
        run_library(scenario.operation, inputs, view_at(scenario.out, out), options);
        std::memcpy(bytes_of(memory) + scenario.out.start, out,
                    static_cast<std::size_t>(scenario.out.bytes()));
        ASSERT_TRUE(expectation.is_met_by(memory, options));
      }
    }
  }

 private:
  std::array<Fenced, 3> fenced_;
};

TEST_F(GuardPages, T5_AtEveryLength) {
  for (const DTypePath& path : all_paths()) {
    // Up to four vectors of 512 bits.
    for (std::int64_t length = 1; length <= 1 + 256 / size_of(path.result); ++length) {
      expect_contained(Scenario(path, {1, length}), backends(), 1);
    }
  }
}

TEST_F(GuardPages, T5_InEveryLayoutWithCanariesInTheGaps) {
  for (const DTypePath& path : all_paths()) {
    if (path.element != nullptr && path.inputs.front() != path.inputs.back()) continue;
    for (const std::int64_t n : {2, 3, 5, 8, 17, 33, 64}) {
      constexpr std::int64_t m = 19;
      for (const Strides& strides : {Strides{n + 1, 1}, Strides{2 * n, 2}, Strides{-n, -1},
                                     Strides{1, m}, Strides{1, 0}, Strides{0, 1}}) {
        Scenario scenario(path, {m, n});
        if (!scenario.inputs.empty()) {
          std::copy(strides.begin(), strides.end(), scenario.inputs[0].strides.end() - 2);
          if (path.op == Operator::interleaved_mrope) scenario.inputs[0].strides[0] = 2 * m * n;
        }
        if (strides[0] != 0 && strides[1] != 0 && n % 2 == 1) scenario.out.strides = strides;
        expect_contained(scenario, backends(), 1);
      }
    }
  }
}

// The column is read in groups of 16 or 32 bytes, and those in bands of 1024.
TEST_F(GuardPages, T5_AColumnAlongShortRows) {
  for (const DType dtype : {DType::int8, DType::int16, DType::int32, DType::int64}) {
    for (std::int64_t columns = 2; columns <= 16; ++columns) {
      for (const std::int64_t bytes : {8, 16, 24, 32, 40, 64, 1024, 1032, 1064, 5000}) {
        const std::int64_t rows = bytes / size_of(dtype);
        Scenario scenario(path_of(Operator::mul, dtype), {2, rows, columns});
        scenario.inputs[1] = {dtype, {2, rows, 1}};
        // A gap keeps the slices apart.
        scenario.inputs[1].strides = {rows + 1, 1, 1};
        expect_contained(scenario, backends(), 1);
      }
    }
  }
}

// Some backends spread or transpose these in their microkernels, from 256 bytes on.
TEST_F(GuardPages, T5_AColumnOrATransposedInputOfFloats) {
  for (const DType dtype : {DType::float32, DType::float16, DType::bfloat16}) {
    for (const std::int64_t length : {128, 129, 159}) {
      for (const std::int64_t columns : {2, 3, 15}) {
        Scenario scenario(path_of(Operator::mul, dtype), {length, columns});
        scenario.inputs[1] = {dtype, {length, 1}};
        expect_contained(scenario, backends(), 1);
      }
      for (const std::int64_t rows : {32, 33, 39}) {
        Scenario scenario(path_of(Operator::mul, dtype), {rows, length});
        scenario.inputs[1].strides = {1, rows};
        expect_contained(scenario, backends(), 1);
      }
    }
  }
}

TEST_F(GuardPages, T5_EverySecondElementOfEveryOperand) {
  for (const DTypePath& path : all_paths()) {
    if (path.element == nullptr) continue;
    for (const std::int64_t length : {31, 32, 33, 64, 65, 129}) {
      Scenario scenario(path, {length});
      scenario.out.strides = {2};
      for (Placement& input : scenario.inputs) input.strides = {2};
      expect_contained(scenario, backends(), 1);
    }
  }
}

TEST_F(GuardPages, T5_OnSeveralThreads) {
  for (const DTypePath& path : all_paths()) {
    Scenario scenario(path, threaded_shape);
    if (size_of(path.result) == 2) scenario.out.strides = {2 * threaded_shape[1], 2};
    expect_contained(scenario, {Backend()}, 2);
  }
}

}  // namespace
}  // namespace exactops::test

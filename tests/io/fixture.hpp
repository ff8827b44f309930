// What the tests of tensor files share. tools/make_file_fixtures.py wrote the ones in files/.
#pragma once

#include <filesystem>
#include <fstream>
#include <iterator>
#include <numeric>
#include <random>
#include <string>

#include <gtest/gtest.h>

#include <exactops/io/files.hpp>

#include "support/refusal.hpp"
#include "support/tensors.hpp"

namespace exactops::testing {

namespace fs = std::filesystem;
using namespace std::string_literals;

inline fs::path fixture(const std::string& name) {
  return fs::path(EXACTOPS_FIXTURES) / std::u8string(name.begin(), name.end());
}

inline std::string contents(const fs::path& path) {
  std::string bytes(static_cast<std::size_t>(fs::file_size(path)), '\0');
  std::ifstream(path, std::ios::binary).read(bytes.data(), std::ssize(bytes));
  return bytes;
}

inline void expect_file(const fs::path& path, DType dtype, const Shape& shape, const Parts& parts) {
  SCOPED_TRACE(path.string());
  const Tensor tensor = io::load(path);
  EXPECT_TRUE(tensor.dtype() == dtype);
  EXPECT_TRUE(tensor.shape() == shape);
  EXPECT_EQ(parts_of(tensor), parts);
}

inline Parts counting(std::size_t count) {
  Parts parts(count);
  std::iota(parts.begin(), parts.end(), 0);
  return parts;
}

inline Parts float32_values() {
  return {0x3F800000, 0xC0000000, 0x40400000, 0xC0800000, 0x40A00000, 0xC0C00000};
}

inline Parts bfloat16_values() { return {0x3F80, 0xC000, 0x4040, 0xC080, 0x40A0, 0xC0C0}; }

inline std::string with_length(const std::string& header, int length_bytes) {
  std::string bytes;
  for (int i = 0; i < length_bytes; ++i) {
    bytes += static_cast<char>(std::uint64_t{header.size()} >> (8 * i));
  }
  return bytes + header;
}

inline std::string npy(const std::string& dict, const std::string& data = "") {
  return "\x93NUMPY\1\0"s + with_length(dict, 2) + data;
}

inline std::string npy_of(const std::string& descr, const std::string& shape,
                          const std::string& data) {
  return npy("{'descr': '" + descr + "', 'fortran_order': False, 'shape': " + shape + "}", data);
}

inline std::string entry(const std::string& name, const std::string& shape,
                         const std::string& offsets) {
  return '"' + name + R"(":{"dtype":"U8","shape":)" + shape + R"(,"data_offsets":)" + offsets + "}";
}

inline std::string safetensors(const std::string& entries, const std::string& data) {
  return with_length("{" + entries + "}", 8) + data;
}

class Files : public ::testing::Test {
 protected:
  Files() { fs::create_directories(folder); }
  ~Files() override { fs::remove_all(folder); }

  fs::path write(const std::string& name, const std::string& bytes) {
    std::ofstream(folder / name, std::ios::binary) << bytes;
    return folder / name;
  }

  void expect_unreadable(const std::string& name, const std::string& bytes,
                         const std::string& cause, const std::string& suffix = "") {
    const std::string path = write(name, bytes).string();
    expect_refusal([&] { io::load(path + suffix); }, {path + ": ", cause});
  }

  [[nodiscard]] std::ptrdiff_t file_count() const {
    return std::distance(fs::directory_iterator(folder), fs::directory_iterator());
  }

  const fs::path folder =
      fs::temp_directory_path() / ("exactops-test-" + std::to_string(std::random_device()()));
};

}  // namespace exactops::testing

// Raw files: their guards and their padding.
#include "fixture.hpp"
#include "io/input_file.hpp"
#include "io/output_file.hpp"

namespace exactops::testing {
namespace {

TensorType three_bytes() { return {DType::uint8, {3}}; }

TEST_F(Files, ALiteralPathHasNoSuffix) {
  const std::string path = write("x.bin", "\1\2\3").string() + "@int8:3";
  EXPECT_TRUE(io::InputFile(path, three_bytes()).type().dtype == DType::int8);
  expect_refusal([&] { io::InputFile(path, {.expected = three_bytes(), .literal_path = true}); },
                 {"x.bin@int8:3"});
}

TEST_F(Files, TakesOnlyPaddingToTheNextMultipleOf32) {
  const io::OpenOptions actual{.expected = three_bytes(), .may_be_padded = true};
  io::InputFile padded(write("x.bin", "\1\2\3" + std::string(29, 'p')), actual);
  EXPECT_EQ(parts_of(padded.read()), (Parts{1, 2, 3}));
  EXPECT_NE(padded.warning().value_or("").find("29 bytes"), std::string::npos);
  EXPECT_FALSE(io::InputFile(write("exact.bin", "abc"), actual).warning());

  expect_refusal([&] { io::InputFile(folder / "x.bin", three_bytes()); }, {"contradicts"});
  for (const std::size_t size : {0U, 2U, 4U, 31U, 33U, 64U}) {
    expect_refusal([&] { io::InputFile(write("y.bin", std::string(size, 'p')), actual); },
                   {"needs 3 bytes"});
  }
  const std::string whole_blocks = write("y.bin", std::string(64, 'p')).string() + "@uint8:32";
  expect_refusal([&] { io::InputFile(whole_blocks, actual); }, {"needs 32 bytes"});
}

TEST_F(Files, WritesAGuardAndGivesItBack) {
  io::OutputFile output(folder / "x.bin");
  output.write_tensor(make(DType::uint8, {1, 2, 3}), {}, "gu\0rd"s);
  output.commit();
  EXPECT_EQ(contents(folder / "x.bin"), "\1\2\3gu\0rd"s);

  for (const std::int64_t guard : {std::int64_t{5}, io::OpenOptions::any_guard}) {
    const io::OpenOptions options{.expected = three_bytes(), .guard_bytes = guard};
    io::InputFile file(folder / "x.bin", options);
    EXPECT_EQ(file.read_trailing(), "gu\0rd"s);
    EXPECT_EQ(parts_of(file.read()), (Parts{1, 2, 3}));
    EXPECT_FALSE(file.warning());
    EXPECT_EQ(io::InputFile(write("bare.bin", "abc"), options).read_trailing(), "");
    expect_refusal([&] { io::InputFile(write("short.bin", "ab"), options); }, {"truncated"});
  }
  expect_refusal(
      [&] { io::InputFile(folder / "x.bin", {.expected = three_bytes(), .guard_bytes = 4}); },
      {"guard of 4"});
  expect_refusal(
      [&] { io::OutputFile(folder / "x.npy").write_tensor(make(DType::uint8, {1}), {}, "guard"); },
      {"only a .bin"});
}

}  // namespace
}  // namespace exactops::testing

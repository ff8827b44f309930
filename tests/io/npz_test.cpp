// .npz files, as numpy.savez and numpy.savez_compressed wrote them.
#include "fixture.hpp"
#include "io/input_file.hpp"

namespace exactops::testing {
namespace {

#ifdef EXACTOPS_HAS_LIBZIP
TEST_F(Files, ReadsPlainAndCompressedNpz) {
  for (const std::string name : {"several.npz", "compressed.npz"}) {
    expect_file(fixture(name + "@values"), DType::float32, {2, 3}, float32_values());
    expect_file(fixture(name + "@fortran"), DType::float32, {2, 3}, float32_values());
    expect_file(fixture(name + "@层/bits@0@bf16:6"), DType::bfloat16, {6}, bfloat16_values());
    expect_file(fixture(name + "@empty"), DType::float32, {0, 2}, {});
    expect_refusal([&] { io::load(fixture(name)); }, {name, "ambiguous", "values, fortran"});
    expect_refusal([&] { io::load(fixture(name + "@x")); }, {"no tensor is named 'x'"});
    expect_refusal([&] { io::load(fixture(name + "@层/bits@0")); }, {"层/bits@0", "@bfloat16"});
  }
  for (const char* name : {"one.npz", "one.npz@arr_0", "one.npz@float32"}) {
    expect_file(fixture(name), DType::float32, {2, 3}, float32_values());
  }
  // Nearly as compressed as deflate can be, and more than one transfer.
  EXPECT_TRUE(parts_of(io::load(fixture("compressed.npz@zeros"))) == Parts(3 << 20));
}

TEST_F(Files, AnOpenNpzCanBeMovedAndReadTwice) {
  std::vector<io::InputFile> files;
  for (int i = 0; i < 3; ++i) files.emplace_back(fixture("compressed.npz@values"));
  EXPECT_EQ(parts_of(files[0].read()), float32_values());
  EXPECT_EQ(parts_of(files[0].read()), float32_values());
}

TEST_F(Files, ListsAnNpz) {
  std::string text;
  for (const auto& [name, type] : io::list_tensors(fixture("several.npz"))) {
    text.append(name).append(": ").append(type).append("; ");
  }
  EXPECT_EQ(text,
            "values: float32 [2, 3]; fortran: float32 [2, 3]; 层/bits@0: <u2 [2, 3]; "
            "empty: float32 [0, 2]; ");
  EXPECT_TRUE(io::list_tensors(fixture("several.npz@values")).empty());
}

TEST_F(Files, RefusesATruncatedNpz) {
  const std::string whole = contents(fixture("one.npz"));
  expect_unreadable("x.npz", "", "empty");
  for (std::size_t size = 1; size < whole.size(); ++size) {
    expect_unreadable("x.npz", whole.substr(0, size), "truncated");
  }
}

TEST_F(Files, ADamagedNpzNeverGivesOtherValues) {
  for (const char* name : {"several.npz", "compressed.npz"}) {
    const std::string whole = contents(fixture(name));
    int refused = 0;
    // The first array's header and data.
    for (std::size_t at = 0; at < 250; ++at) {
      std::string damaged = whole;
      damaged[at] = static_cast<char>(damaged[at] ^ 0x10);
      try {
        expect_file(write("x.npz", damaged).string() + "@values", DType::float32, {2, 3},
                    float32_values());
      } catch (const Error&) {
        ++refused;
      }
    }
    EXPECT_GT(refused, 80);
  }
}

TEST_F(Files, ChecksAnNpzsSizesBeforeAllocating) {
  // An entry of the central directory has its method at 10, and its sizes at 20 and 24.
  const auto with_field = [](const char* name, std::size_t offset, const std::string& value) {
    std::string bytes = contents(fixture(name));
    return bytes.replace(bytes.find("PK\1\2") + offset, value.size(), value);
  };
  for (const char* name : {"several.npz", "compressed.npz"}) {
    expect_unreadable("x.npz", with_field(name, 24, "\0\0\0\x70"s), "claims", "@values");
    expect_unreadable("x.npz", with_field(name, 20, "\0\0\0\x70\0\0\0\x70"s), "claims", "@values");
    expect_unreadable("x.npz", with_field(name, 10, "\x0C"), "deflate", "@values");
  }
  std::string huge = contents(fixture("one.npz"));
  huge.replace(huge.find("(2, 3), }"), 19, "(2, 3000000000), } ");
  expect_unreadable("x.npz", huge, "array 'arr_0'");

  std::string mixed = contents(fixture("several.npz"));
  mixed.replace(mixed.rfind("empty.npy"), 9, "empty.txt");
  expect_unreadable("x.npz", mixed, "3 tensor names");
}
#else
TEST_F(Files, SaysThatThisBuildCannotReadNpz) {
  expect_refusal([] { io::load(fixture("one.npz")); }, {"one.npz", "libzip"});
}
#endif

}  // namespace
}  // namespace exactops::testing

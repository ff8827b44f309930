// Files as people save them, which differ from what we write.
#include "fixture.hpp"
#include "io/input_file.hpp"

namespace exactops::testing {
namespace {

TEST_F(Files, ReadsRawDataUnderAnyName) {
  for (const char* name : {"dump", "dump.raw", "output_0.dat", "x.0.1", ".hidden", "x.pt"}) {
    expect_file(write(name, "\1\2\3\4").string() + "@int16:2", DType::int16, {2}, {0x0201, 0x0403});
    expect_unreadable(name, "\1\2\3\4", "@DTYPE:SHAPE");
    expect_unreadable(name, "\1\2\3\4", "dtype and shape", "@int16");
  }
}

TEST_F(Files, ReshapesWhereTheCountAgrees) {
  expect_file(fixture("version1.npy@float32:3,1,2"), DType::float32, {3, 1, 2}, float32_values());
  expect_file(fixture("fortran.npy@float32:3,2"), DType::float32, {3, 2}, float32_values());
  expect_file(fixture("fortran_big_endian.npy@int16:24"), DType::int16, {24}, counting(24));
  expect_file(fixture("bfloat16_as_uint16.npy@bf16:6"), DType::bfloat16, {6}, bfloat16_values());
  expect_file(fixture("one.safetensors@x@int32:6"), DType::int32, {6}, float32_values());
  expect_file(fixture("one.safetensors@int32"), DType::int32, {2, 3}, float32_values());
  expect_file(fixture("several.safetensors@unsupported@int32"), DType::int32, {2}, {0, 0});
  expect_refusal([] { io::load(fixture("version1.npy@float32:5")); }, {"6 elements", "of 5"});
  expect_refusal([] { io::load(fixture("version1.npy@float16:12")); }, {"reinterpret"});
  expect_refusal([] { io::load(fixture("several.safetensors@unsupported@int16")); }, {"size"});
}

TEST_F(Files, ReinterpretsAnUnknownDtypeOfTheRightSize) {
  const std::string data = "\x00\x3F\x80\x3E\x00\x3E"s;
  for (const char* descr : {"<g2", "<E2", "|S2", "<E", "fancy16"}) {
    expect_file(write("x.npy", npy_of(descr, "(3,)", data)).string() + "@bfloat16", DType::bfloat16,
                {3}, {0x3F00, 0x3E80, 0x3E00});
  }
  expect_file(write("x.npy", npy_of(">g2", "()", "\x3E\x80")).string() + "@bfloat16",
              DType::bfloat16, {}, {0x3E80});
  expect_unreadable("x.npy", npy_of("<g2", "(3,)", data), "@bfloat16");
  expect_unreadable("x.npy", npy_of("<g2", "(3,)", data), "reinterpret", "@float32");
  expect_unreadable("x.npy", npy_of("<E", "(3,)", data), "size", "@int8");
  expect_unreadable("x.npy", npy_of("|O", "()", "12345678"), "unsupported", "@int64");

  const auto record = [](const std::string& part) {
    return npy("{'descr': [('re', '" + part + "'), ('im', '" + part +
                   "')], 'fortran_order': False, 'shape': ()}",
               "\1\2\3\4");
  };
  expect_file(write("x.npy", record("<f2")).string() + "@complex32", DType::complex32, {},
              {0x0201, 0x0403});
  expect_unreadable("x.npy", record(">f2"), "unsupported", "@complex32");
}

TEST_F(Files, ReadsEachSpellingOfComplex32) {
  expect_file(fixture("complex32.npy"), DType::complex32, {2}, {0x3C00, 0xC000, 0x4200, 0xC400});
  for (const std::string descr : {"<W4", "<c4", "|V4", ">W4", ">c4", ">V4"}) {
    const fs::path path = write("x.npy", npy_of(descr, "()", "\1\2\3\4"));
    const Parts parts = descr[0] == '>' ? Parts{0x0102, 0x0304} : Parts{0x0201, 0x0403};
    expect_file(path, DType::complex32, {}, parts);
    expect_file(path.string() + "@complex32", DType::complex32, {}, parts);
  }
}

TEST_F(Files, LittleEndianV4NeedsADtype) {
  const fs::path path = write("x.npy", npy_of("<V4", "()", "\1\2\3\4"));
  expect_refusal([&] { io::load(fixture("bcomplex32.npy")); }, {"bfloat16", "@complex32"});
  expect_file(path.string() + "@complex32", DType::complex32, {}, {0x0201, 0x0403});
}

// numpy.dtype gave the right-hand sides.
TEST_F(Files, ReadsEachDescrThatNumpyLoads) {
  const std::vector<std::pair<std::string, DType>> descrs{
      {"<f", DType::float32},       {"d", DType::float64},       {"<e", DType::float16},
      {"<F", DType::complex64},     {"b", DType::int8},          {"b1", DType::boolean},
      {"|?", DType::boolean},       {"B", DType::uint8},         {"=h", DType::int16},
      {"<i", DType::int32},         {"<q", DType::int64},        {"<l", DType::int64},
      {"f04", DType::float32},      {"float32", DType::float32}, {"float", DType::float64},
      {"half", DType::float16},     {"int8", DType::int8},       {"bool", DType::boolean},
      {"bfloat16", DType::bfloat16}};
  for (const auto& [descr, dtype] : descrs) {
    const std::string data(static_cast<std::size_t>(size_of(dtype)), '\0');
    EXPECT_TRUE(io::load(write("x.npy", npy_of(descr, "()", data))).dtype() == dtype) << descr;
  }
  expect_file(write("x.npy", npy_of(">f", "()", "\1\2\3\4")), DType::float32, {}, {0x01020304});
  expect_unreadable("x.npy", npy_of("<H", "()", "12"), "@bfloat16");
}

TEST_F(Files, SaysWhatToDoWithATorchSaveFile) {
  for (const char* source : {"torch.pt", "torch_legacy.pt"}) {
    const std::string bytes = contents(fixture(source));
    for (const char* name : {"x.pt", "x.pth", "x.bin", "x.npy", "x.npz", "x.safetensors", "x"}) {
      expect_unreadable(name, bytes, "torch.save file");
      expect_unreadable(name, bytes, "save_file", "@float32:2,3");
    }
    const io::OpenOptions actual{.expected = {{DType::float32, {2, 3}}}, .may_be_padded = true};
    expect_refusal([&] { io::InputFile(folder / "x.bin", actual); }, {"torch.save file"});
  }
}

TEST_F(Files, NamesTheFormatOfAMisnamedFile) {
  expect_unreadable("x.bin", contents(fixture("version1.npy")), "a .npy file", "@float32:2,3");
  expect_unreadable("x.npy", contents(fixture("one.npz")), "a .npz file, so");
  expect_unreadable("x.st", contents(fixture("one.safetensors")), "a .safetensors file");
}

}  // namespace
}  // namespace exactops::testing

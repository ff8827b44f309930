// Reading .npy and safetensors files, and the names that users give them.
#include "fixture.hpp"

namespace exactops::testing {
namespace {

TEST_F(Files, ReadsWhatNumpyWrote) {
  for (const char* name :
       {"version1.npy", "version2.npy", "version3.npy", "fortran.npy", "big_endian.npy"}) {
    expect_file(fixture(name), DType::float32, {2, 3}, float32_values());
  }
  expect_file(fixture("fortran_big_endian.npy"), DType::int16, {2, 3, 4}, counting(24));
  expect_file(fixture("big_endian_complex.npy"), DType::complex64, {2},
              {0x3F800000, 0xC0000000, 0x40400000, 0xC0800000});
  expect_file(fixture("scalar.npy"), DType::float64, {}, {0xC000000000000000});
  expect_file(fixture("empty.npy"), DType::int32, {2, 0, 3}, {});
  expect_file(fixture("bool.npy"), DType::boolean, {2, 3}, {1, 0, 1, 0, 1, 0});
}

TEST_F(Files, ReadsBfloat16InEachOfItsForms) {
  for (const char* name : {"bfloat16.npy", "bfloat16_resaved.npy", "bfloat16.npy@bfloat16",
                           "bfloat16_as_uint16.npy@bfloat16", "bfloat16_as_uint16.npy@BF16"}) {
    expect_file(fixture(name), DType::bfloat16, {2, 3}, bfloat16_values());
  }
  expect_file(write("x.npy", npy_of(">u2", "(1,)", "\x3F\x80")).string() + "@bf16", DType::bfloat16,
              {1}, {0x3F80});
}

TEST_F(Files, ReadsRawFilesWithShapesAsTyped) {
  const Parts values{0x3C00, 0xC000, 0x4200, 0xC400, 0x4500, 0xC600};
  for (const char* suffix : {"float16:2,3", "fp16:2x3", "HALF:2X3", "half:(2, 3)", "half:[2, 3]"}) {
    expect_file(fixture("float16.bin@"s + suffix), DType::float16, {2, 3}, values);
  }
  expect_file(fixture("float16.bin@complex32:3"), DType::complex32, {3}, values);
  expect_file(write("s.bin", "\1\2").string() + "@int16:scalar", DType::int16, {}, {0x0201});
  expect_file(write("e.bin", "").string() + "@int16:0,4", DType::int16, {0, 4}, {});
}

TEST_F(Files, ReadsWhatSafetensorsWrote) {
  expect_file(fixture("one.safetensors"), DType::float32, {2, 3}, float32_values());
  expect_file(fixture("one.safetensors@x"), DType::float32, {2, 3}, float32_values());
  expect_file(fixture("several.safetensors@layer.0/weight"), DType::bfloat16, {2, 3},
              bfloat16_values());
  expect_file(fixture("several.safetensors@bias@0"), DType::int64, {2, 3},
              {1, ~1ULL, 3, ~3ULL, 5, ~5ULL});
  expect_file(fixture("several.safetensors@scalar"), DType::float16, {}, {0x3C00});
  expect_file(fixture("several.safetensors@empty"), DType::float32, {0, 2}, {});
}

TEST_F(Files, ReadsOtherWritersNpyHeaders) {
  expect_file(write("a.npy", npy(R"({"shape":(2L,),"fortran_order":False,"descr":"u1"})", "\1\2")),
              DType::uint8, {2}, {1, 2});
}

TEST_F(Files, ReadsALargeFileInFortranOrder) {
  constexpr std::size_t rows = 1100;
  constexpr std::size_t columns = 1000;
  std::string data(rows * columns, '\0');
  Parts expected(data.size());
  for (std::size_t i = 0; i < data.size(); ++i) {
    expected[i] = i % 127;
    data[i % columns * rows + i / columns] = static_cast<char>(expected[i]);
  }
  const std::string dict = "{'descr': '|u1', 'fortran_order': True, 'shape': (1100, 1000)}";
  EXPECT_TRUE(parts_of(io::load(write("x.npy", npy(dict, data)))) == expected);
}

TEST_F(Files, WritesTheBytesThatTheLibrariesWrite) {
  const Tensor values = make(DType::float32, {2, 3}, float32_values());
  io::save(folder / "x.npy", values);
  const std::string ours = contents(folder / "x.npy");
  EXPECT_EQ(ours, contents(fixture("version1.npy")));
  io::save(folder / "x.bin", values);
  EXPECT_EQ(contents(folder / "x.bin"), ours.substr(128));
  io::save(folder / "x.safetensors", values);
  EXPECT_TRUE(contents(folder / "x.safetensors").ends_with(ours.substr(128)));
  expect_file(folder / "x.safetensors@x", DType::float32, {2, 3}, float32_values());
}

TEST_F(Files, RoundTripsEveryDtype) {
  const std::vector<std::pair<Shape, std::string>> shapes{
      {{}, "scalar"}, {{5}, "5"}, {{2, 0}, "2,0"}, {{2, 1, 3}, "2x1x3"}};
  for (const DTypeInfo& each : detail::dtype_table) {
    for (const auto& [shape, text] : shapes) {
      Parts parts = counting(part_count(each.dtype, shape));
      for (std::uint64_t& part : parts)
        part = ~(part * 0x0123456789ABCDEF) >> (64 - 8 * each.part_size);
      for (const std::string name : {"x.npy", "x.bin", "x.safetensors"}) {
        if (each.dtype == DType::complex32 && name == "x.safetensors") continue;
        io::save(folder / name, make(each.dtype, shape, parts));
        const bool needs_type = name == "x.bin" || (name == "x.npy" && is_fp8(each.dtype));
        const std::string suffix = needs_type ? "@"s.append(each.name) + ":" + text : "";
        expect_file(folder / (name + suffix), each.dtype, shape, parts);
      }
    }
  }
  EXPECT_EQ(file_count(), 3);
}

TEST_F(Files, SavesAStridedViewInRowMajorOrder) {
  const Tensor x = make(DType::int32, counting(6));
  io::save(folder / "x.npy", {&x.elements<std::int32_t>()[1], DType::int32, {2, 3}, {-1, 2}});
  expect_file(folder / "x.npy", DType::int32, {2, 3}, {1, 3, 5, 0, 2, 4});
}

TEST_F(Files, TakesOddPaths) {
  fs::create_directory(folder / u8"run@2 ü");
  std::vector<std::u8string> stems = {u8"a b", u8"me@host", u8"张量", u8"run@2 ü/x.npy@y", u8"{0}"};
#ifndef _WIN32
  stems.emplace_back(u8"张量 \"1\"");
#endif
  for (const std::u8string& stem : stems) {
    for (const char8_t* extension : {u8".npy", u8".NPY", u8".safetensors"}) {
      io::save(folder / (stem + extension), make(DType::int8, {7}));
      expect_file(folder / (stem + extension), DType::int8, {1}, {7});
    }
    io::save(folder / (stem + u8".bin"), make(DType::int8, {7}));
    expect_file(folder / (stem + u8".bin@uint8:1"), DType::uint8, {1}, {7});
  }
}

TEST_F(Files, NeverSplitsAPathThatExists) {
  write("x.npy", npy_of("|i1", "(1,)", "\1"));
  expect_file(write("x.npy@uint8", npy_of("|i1", "(1,)", "\2")), DType::int8, {1}, {2});
}

TEST_F(Files, RefusesEveryTruncation) {
  for (const std::string name : {"version1.npy", "version2.npy", "one.safetensors"}) {
    const std::string whole = contents(fixture(name));
    expect_unreadable(name, "", "empty");
    for (std::size_t size = 1; size < whole.size(); ++size) {
      expect_unreadable(name, whole.substr(0, size), "truncated");
    }
  }
}

TEST_F(Files, RefusesBrokenNpyFiles) {
  const auto refuses = [&](const std::string& bytes, const std::string& cause) {
    expect_unreadable("x.npy", bytes, cause);
  };
  refuses("1,2,3\n4,5,6\n", "not a .npy file");
  refuses("PK\3\4 and so on", ".npz");
  refuses("\x93NUMPY\4\0\0\0"s, "version 4.0");
  refuses("\x93NUMPY\2\0\xFF\xFF\xFF\xFF"s, "header length");
  refuses(npy("[]"), "malformed");
  refuses(npy("{'descr': '|u1', 'shape': ()}", "x"), "fortran_order");
  refuses(npy("{'descr': '|u1', 'fortran_order': 2, 'shape': ()}", "x"), "fortran_order");
  refuses(npy_of("|u1", "(2,)", "xyz"), "contradicts the shape");
  refuses(npy_of("|u1", "(1000000000000000,)", "x"),
          sizeof(void*) == 8 ? "contradicts the shape" : "too large");
  refuses(npy_of("|u1", "(4294967296, 4294967296)", ""), "too large");
  refuses(npy_of("|u1", "(99999999999999999999,)", ""), "shape");
  refuses(npy_of("|u1", "(-1, -1)", "x"), "negative");
  refuses(npy_of("|u1", "(1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1)", "x"), "rank 17");
  refuses(npy_of("|O", "(1,)", "12345678"), "unsupported dtype '|O'");
  refuses(npy_of("", "()", ""), "unsupported dtype");
  refuses(contents(fixture("complex128.npy")), "unsupported dtype '<c16'");
  refuses(contents(fixture("structured.npy")), "unsupported dtype");
  refuses(contents(fixture("bfloat16_as_uint16.npy")), "@bfloat16");
  expect_unreadable("x.npy", contents(fixture("version1.npy")), "reinterpret", "@bfloat16");
}

TEST_F(Files, QuotesAFilesTextAsOneLineOfUtf8) {
  expect_unreadable("x.npy", npy_of("a\n\xFF\xE5\xBC\x1B\xED\xA0\x80ü", "()", ""),
                    "'a" + std::string(10, '?') + "'");
  const std::string name = std::string(99, 'n') + "张";
  expect_unreadable("x.safetensors", safetensors(entry(name, "[1]", "[1,0]"), ""), "nnn...'");
}

TEST_F(Files, RefusesBrokenSafetensors) {
  const auto refuses = [&](const std::string& bytes, const std::string& cause,
                           const std::string& suffix = "") {
    expect_unreadable("x.safetensors", bytes, cause, suffix);
  };
  const std::string a = entry("a", "[2]", "[0,2]");
  refuses(std::string(16, '\xFF'), "header length");
  refuses(with_length("[1]", 8), "JSON object");
  refuses(with_length("{" + a, 8) + "xy", "JSON object");
  refuses(safetensors("", ""), "no tensor");
  refuses(safetensors(R"("a":3)", ""), "data_offsets");
  refuses(safetensors(R"("a":{"shape":[],"data_offsets":[0,1]})", "x"), "dtype");
  refuses(safetensors(R"("__metadata__":)" + std::string(100000, '['), ""), "too deep");
  for (const char* offsets : {"[2,0]", "[0,3]", "[1,2]", "[0,1]", "[-2,0]", "[0,2.0]", "[0]",
                              "[0,2,2]", "[0,18446744073709551615]", "null"}) {
    refuses(safetensors(entry("a", "[2]", offsets), "xy"), "data_offsets");
  }
  refuses(safetensors(a + "," + entry("b", "[2]", "[1,3]"), "xyz"), "overlap", "@a");
  refuses(safetensors(a + "," + a, "xy"), "twice", "@a");
  refuses(safetensors(entry("a", "[3]", "[0,2]"), "xy"), "contradicts the shape");
  refuses(safetensors(entry("a", "[-2]", "[0,2]"), "xy"), "shape");
  refuses(safetensors(entry("a", "[4294967296,4294967296]", "[0,0]"), ""), "too large");

  const std::string several = contents(fixture("several.safetensors"));
  refuses(several, "ambiguous");
  refuses(several, "layer.0/weight", "@weight");
  refuses(several, "no tensor is named '__metadata__'", "@__metadata__");
  refuses(several, "unsupported dtype 'U32'", "@unsupported");
}

TEST_F(Files, RefusesBadRawSuffixes) {
  expect_unreadable("x.bin", "abcd", "dtype and shape");
  expect_unreadable("x.bin", "abcd", "dtype and shape", "@int8");
  expect_unreadable("x.bin", "abcd", "unknown dtype 'int4'", "@int4:8");
  expect_unreadable("x.bin", "abcd", "contradicts the shape", "@int8:3");
  expect_unreadable("x.bin", "", "empty", "@int8:3");
  expect_unreadable("x.bin", "abcd", "too large", "@int64:2305843009213693952");
  for (const char* shape : {"", "-4", "2,,2", "2 2", "4.0", "2;2", "(4", "99999999999999999999"}) {
    expect_unreadable("x.bin", "abcd", "is no shape", "@int8:"s + shape);
  }
}

TEST_F(Files, RefusesWhatIsNoTensorFile) {
  expect_unreadable("x.txt", "1 2 3", "unknown extension '.txt'");
  expect_refusal([&] { io::load(folder / "gone.npy"); }, {"gone.npy", "No such file"});
  fs::create_directory(folder / "d.npy");
  expect_refusal([&] { io::load(folder / "d.npy"); }, {"d.npy", "directory"});
}

}  // namespace
}  // namespace exactops::testing

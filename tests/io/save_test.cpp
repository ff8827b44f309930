// A save loses nothing that was there.
#include <csignal>

#ifndef _WIN32
#include <sys/resource.h>
#endif

#include "fixture.hpp"

namespace exactops::testing {
namespace {

TEST_F(Files, ARefusedSaveWritesNothing) {
  const Tensor x(DType::complex32, {2});
  const fs::path kept = write("x.safetensors", "old");
  expect_refusal([&] { io::save(kept, x); }, {"x.safetensors", "complex32"});
  expect_refusal([&] { io::save(folder / "x.txt", x); }, {"x.txt", ".npy"});
  expect_refusal([&] { io::save(folder / "no" / "x.npy", x); }, {"x.npy", "No such file"});
  expect_refusal([&] { io::save(folder / "x.npy", {nullptr, DType::int8, {1}}); }, {"null"});
  EXPECT_EQ(contents(kept), "old");
  EXPECT_EQ(file_count(), 1);
}

TEST_F(Files, NeverReplacesOtherTensors) {
  const Tensor x = make(DType::int8, {7});
  const auto refuses = [&](const std::string& source, const std::string& name, const char* cause) {
    const fs::path path = write(name, contents(fixture(source)));
    expect_refusal([&] { io::save(path, x); }, {name, cause, "lost"});
    EXPECT_EQ(contents(path), contents(fixture(source)));
    EXPECT_EQ(file_count(), 1);
    fs::remove(path);
  };
  refuses("several.safetensors", "m.safetensors", "layer.0/weight");
  refuses("several.safetensors", "scalar.safetensors", "layer.0/weight");
  refuses("several.safetensors", "misnamed.bin", "layer.0/weight");
  refuses("one.safetensors", "y.safetensors", "(x)");
  refuses("several.npz", "misnamed.npy", ".npz");
  refuses("torch.pt", "pytorch_model.bin", "torch.save");
  refuses("torch_legacy.pt", "pytorch_model.bin", "torch.save");

  for (const std::string& old : {contents(fixture("one.safetensors")), "junk"s, ""s}) {
    io::save(write("x.safetensors", old), x);
    expect_file(folder / "x.safetensors@x", DType::int8, {1}, {7});
  }
}

TEST_F(Files, NeverReplacesAReadOnlyFile) {
  const fs::path path = write("x.npy", "old");
  fs::permissions(path, fs::perms::owner_read);
  expect_refusal([&] { io::save(path, make(DType::int8, {7})); }, {"x.npy", "read-only"});
  EXPECT_EQ(contents(path), "old");
  EXPECT_EQ(file_count(), 1);
  fs::permissions(path, fs::perms::owner_all);
}

#ifndef _WIN32
TEST_F(Files, AFailedWriteKeepsTheExistingOutput) {
  const fs::path path = write("x.npy", "old");
  // The small one fails only when the stream is closed.
  for (const std::int64_t size : {200, 200000}) {
    rlimit before{};
    ASSERT_EQ(getrlimit(RLIMIT_FSIZE, &before), 0);
    const rlimit limit{256, before.rlim_max};
    const auto handler = std::signal(SIGXFSZ, SIG_IGN);
    ASSERT_EQ(setrlimit(RLIMIT_FSIZE, &limit), 0);
    std::string message;
    try {
      io::save(path, Tensor(DType::int8, {size}));
    } catch (const Error& error) {
      message = error.what();
    }
    setrlimit(RLIMIT_FSIZE, &before);
    std::signal(SIGXFSZ, handler);
    EXPECT_EQ(message, path.string() + ": cannot write: File too large");
    EXPECT_EQ(contents(path), "old");
    EXPECT_EQ(file_count(), 1);
  }
}

TEST_F(Files, SavesThroughALinkAndKeepsPermissions) {
  const fs::perms mode = fs::perms::owner_read | fs::perms::owner_write;
  fs::permissions(write("target.npy", "old"), mode);
  fs::create_symlink("target.npy", folder / "link.npy");
  io::save(folder / "link.npy", make(DType::int8, {7}));
  EXPECT_TRUE(fs::is_symlink(folder / "link.npy"));
  EXPECT_TRUE(fs::status(folder / "target.npy").permissions() == mode);
  expect_file(folder / "target.npy", DType::int8, {1}, {7});
}

TEST_F(Files, SavesThroughADanglingLink) {
  fs::create_directory(folder / "sub");
  fs::create_symlink("../new.npy", folder / "sub" / "second.npy");
  fs::create_symlink("sub/second.npy", folder / "link.npy");
  io::save(folder / "link.npy", make(DType::int8, {7}));
  EXPECT_TRUE(fs::is_symlink(folder / "link.npy"));
  expect_file(folder / "new.npy", DType::int8, {1}, {7});

  fs::create_symlink("loop.npy", folder / "loop.npy");
  expect_refusal([&] { io::save(folder / "loop.npy", make(DType::int8, {7})); }, {"loop"});
  EXPECT_TRUE(fs::is_symlink(folder / "loop.npy"));
}

TEST_F(Files, ReplacesItsOwnSafetensorsWhoseNameIsNotUtf8) {
  io::save(folder / "\xFF.safetensors", make(DType::int8, {6}));
  io::save(folder / "\xFF.safetensors", make(DType::int8, {7}));
  expect_file(folder / "\xFF.safetensors", DType::int8, {1}, {7});
}
#endif

}  // namespace
}  // namespace exactops::testing

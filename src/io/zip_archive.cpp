#include "io/zip_archive.hpp"

#include <algorithm>
#include <array>
#include <streambuf>
#include <utility>

#include <zip.h>

#include "core/text.hpp"
#include "io/formats.hpp"

namespace exactops::io {

struct ZipArchive::State {
  std::istream& file;
  std::uint64_t size;
  std::uint64_t position = 0;
  zip_error_t error{};
  std::unique_ptr<zip_t, void (*)(zip_t*)> archive{nullptr, zip_discard};
};

namespace {

using State = ZipArchive::State;

// Deflate cannot expand its input by more than this factor.
constexpr std::uint64_t max_deflate_ratio = 1032;

[[noreturn]] void refuse_damaged(std::string_view cause) {
  refuse(ErrorCode::argument, "the zip archive is truncated or damaged: {}", cause);
}

// Lets libzip read from a stream.
zip_int64_t serve_file(void* opaque, void* data, zip_uint64_t length, zip_source_cmd_t command) {
  State& state = *static_cast<State*>(opaque);
  switch (command) {
    case ZIP_SOURCE_SUPPORTS: return ZIP_SOURCE_SUPPORTS_SEEKABLE;
    case ZIP_SOURCE_OPEN: state.position = 0; return 0;
    case ZIP_SOURCE_TELL: return static_cast<zip_int64_t>(state.position);
    case ZIP_SOURCE_ERROR: return zip_error_to_data(&state.error, data, length);
    case ZIP_SOURCE_READ:
      state.file.clear();
      state.file.seekg(static_cast<std::streamoff>(state.position));
      state.file.read(static_cast<char*>(data), static_cast<std::streamsize>(length));
      state.position += static_cast<std::uint64_t>(state.file.gcount());
      return state.file.gcount();
    case ZIP_SOURCE_SEEK: {
      const zip_int64_t target =
          zip_source_seek_compute_offset(state.position, state.size, data, length, &state.error);
      if (target < 0) return -1;
      state.position = static_cast<std::uint64_t>(target);
      return 0;
    }
    case ZIP_SOURCE_STAT: {
      auto* const status = static_cast<zip_stat_t*>(data);
      zip_stat_init(status);
      status->size = state.size;
      status->valid = ZIP_STAT_SIZE;
      return sizeof(zip_stat_t);
    }
    default: return 0;
  }
}

// Serves only read, tellg and seekg, and has no buffer: its readers take whole blocks.
class MemberStream : private std::streambuf, public std::istream {
 public:
  MemberStream(std::shared_ptr<State> state, std::size_t index, std::uint64_t size)
      : std::istream(this), state_(std::move(state)), index_(index), size_(size) {
    exceptions(badbit);
    rewind();
  }

 private:
  void rewind() {
    member_.reset(zip_fopen_index(state_->archive.get(), index_, 0));
    if (!member_) refuse_damaged(zip_strerror(state_->archive.get()));
    position_ = 0;
  }

  zip_int64_t read_member(char* data, std::uint64_t count) {
    const zip_int64_t got = zip_fread(member_.get(), data, count);
    if (got < 0) refuse_damaged(zip_file_strerror(member_.get()));
    return got;
  }

  std::streamsize xsgetn(char* data, std::streamsize count) override {
    if (read_member(data, static_cast<std::uint64_t>(count)) != count) {
      refuse_damaged("a member is shorter than the archive says");
    }
    position_ += static_cast<std::uint64_t>(count);
    // libzip compares the checksum only on a read past the end.
    if (char excess = 0; position_ == size_ && read_member(&excess, 1) != 0) {
      refuse_damaged("a member is longer than the archive says");
    }
    return count;
  }

  std::streampos seekpos(std::streampos to, openmode /*which*/) override {
    const auto target = static_cast<std::uint64_t>(std::streamoff(to));
    if (target < position_) rewind();
    for (std::array<char, 512> skipped{}; position_ < target;) {
      const auto count = std::min<std::uint64_t>(skipped.size(), target - position_);
      xsgetn(skipped.data(), static_cast<std::streamsize>(count));
    }
    return to;
  }

  std::streampos seekoff(std::streamoff offset, seekdir from, openmode which) override {
    const std::uint64_t origin = from == beg ? 0 : from == cur ? position_ : size_;
    return seekpos(static_cast<std::streamoff>(origin) + offset, which);
  }

  std::shared_ptr<State> state_;
  std::size_t index_;
  std::uint64_t size_;
  std::uint64_t position_ = 0;
  std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> member_{nullptr, zip_fclose};
};

}  // namespace

ZipArchive::ZipArchive(std::istream& file, std::uint64_t size) : state_(new State{file, size}) {
  if (size == 0) refuse(ErrorCode::argument, "the file is empty");
  zip_error_t error;
  zip_error_init(&error);
  zip_source_t* const source = zip_source_function_create(serve_file, state_.get(), &error);
  if (source != nullptr) state_->archive.reset(zip_open_from_source(source, ZIP_RDONLY, &error));
  if (state_->archive) return;
  zip_source_free(source);
  const std::string cause = zip_error_strerror(&error);
  zip_error_fini(&error);
  refuse(ErrorCode::argument, "not a .npz file, or a truncated or damaged one: {}", cause);
}

std::vector<std::string> ZipArchive::names() const {
  zip_t* const archive = state_->archive.get();
  std::vector<std::string> names(static_cast<std::size_t>(zip_get_num_entries(archive, 0)));
  for (std::size_t i = 0; i < names.size(); ++i) {
    const char* const name = zip_get_name(archive, i, 0);
    if (name == nullptr) refuse_damaged(zip_strerror(archive));
    names[i] = name;
  }
  return names;
}

ZipMember ZipArchive::open(std::size_t index) const {
  zip_stat_t status;
  if (zip_stat_index(state_->archive.get(), index, 0, &status) != 0) {
    refuse_damaged(zip_strerror(state_->archive.get()));
  }
  const bool deflated = status.comp_method == ZIP_CM_DEFLATE;
  if ((!deflated && status.comp_method != ZIP_CM_STORE) ||
      status.encryption_method != ZIP_EM_NONE) {
    refuse(ErrorCode::argument,
           "'{}' is encrypted, or compressed with another method than deflate; save it with "
           "numpy.savez or numpy.savez_compressed",
           printable(status.name));
  }
  if (status.comp_size > state_->size ||
      status.size / (deflated ? max_deflate_ratio : 1) > status.comp_size) {
    refuse_damaged(fmt::format("'{}' claims a size of {} bytes, in {} of the file's {}",
                               printable(status.name), status.size, status.comp_size,
                               state_->size));
  }
  return {std::make_unique<MemberStream>(state_, index, status.size), status.size};
}

}  // namespace exactops::io

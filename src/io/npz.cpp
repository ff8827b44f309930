// NumPy's .npz format: a zip file with a member NAME.npy for each array.
#include <set>

#include "core/text.hpp"
#include "io/formats.hpp"
#include "io/suffix.hpp"
#include "io/zip_archive.hpp"

namespace exactops::io {

#ifdef EXACTOPS_HAS_LIBZIP
namespace {

struct Arrays {
  std::vector<std::string> names;
  std::vector<std::size_t> members;
};

// Other members are no arrays, and are ignored.
Arrays arrays_of(const ZipArchive& archive) {
  constexpr std::string_view extension = ".npy";
  const std::vector<std::string> members = archive.names();
  Arrays arrays;
  std::set<std::string_view> seen;
  for (std::size_t i = 0; i < members.size(); ++i) {
    if (!members[i].ends_with(extension)) continue;
    arrays.names.push_back(members[i].substr(0, members[i].size() - extension.size()));
    arrays.members.push_back(i);
    if (!seen.insert(members[i]).second) refuse_repeated_name(arrays.names.back());
  }
  return arrays;
}

template <class Read>
auto about_array(const std::string& name, Read read) {
  try {
    return read();
  } catch (const Error& error) {
    refuse(error.code(), "array '{}': {}", printable(name), error.what());
  }
}

}  // namespace

NpzArray open_npz_array(const Source& source) {
  const ZipArchive archive(source.stream, source.size);
  const Arrays arrays = arrays_of(archive);
  const Choice choice = choose_tensor(arrays.names, source.suffix);
  ZipMember member = archive.open(arrays.members[choice.index]);
  const Stored stored = about_array(arrays.names[choice.index], [&] {
    return read_npy_header({*member.stream, member.size, choice.type_suffix});
  });
  return {std::move(member.stream), stored};
}

std::vector<Listed> list_npz(const Source& source) {
  const ZipArchive archive(source.stream, source.size);
  const Arrays arrays = arrays_of(archive);
  std::vector<Listed> listed;
  for (std::size_t i = 0; i < arrays.names.size(); ++i) {
    const ZipMember member = archive.open(arrays.members[i]);
    const auto read_type = [&] { return describe_npy({*member.stream, member.size, {}}); };
    listed.push_back({arrays.names[i], about_array(arrays.names[i], read_type)});
  }
  return listed;
}
#else
namespace {

[[noreturn]] void refuse_npz() {
  refuse(ErrorCode::argument,
         "this build cannot read .npz, since it has no libzip; unzip the file and pass its .npy, "
         "or build with -DEXACTOPS_NPZ=ON");
}

}  // namespace

NpzArray open_npz_array(const Source& /*source*/) { refuse_npz(); }
std::vector<Listed> list_npz(const Source& /*source*/) { refuse_npz(); }
#endif

}  // namespace exactops::io

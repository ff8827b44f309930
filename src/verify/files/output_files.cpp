#include "verify/files/output_files.hpp"

#include "verify/base/wording.hpp"
#include "verify/operators/operations.hpp"
#include "verify/sweep/guard.hpp"

namespace exactops::verify {

io::InputFile open_as(const std::filesystem::path& file, const io::OpenOptions& options) {
  io::InputFile opened(file, options);
  require_type(file.string(), opened.type(), options.expected.value_or(opened.type()));
  return opened;
}

OutputFiles::OutputFiles(const std::filesystem::path& actual_file,
                         std::optional<io::InputFile> prefill_file, const TensorType& type)
    : prefill_file_(std::move(prefill_file)),
      guard_(prefill_file_ ? prefill_file_->read_trailing() : ""),
      actual_file_(
          open_as(actual_file,
                  {.expected = type, .may_be_padded = true, .guard_bytes = std::ssize(guard_)})) {}

void OutputFiles::read(const Progress& progress) {
  actual = actual_file_.read(progress);
  if (prefill_file_) prefill = prefill_file_->read(progress);
  if (const std::optional<std::string> warning = actual_file_.warning())
    warnings.push_back(*warning);
  if (guard_.empty()) return;
  const std::string trailing = actual_file_.read_trailing();
  if (trailing.size() != guard_.size()) {
    warnings.push_back(fmt::format(
        "The output lacks the prefill's guard of {}, so a write past its end cannot show.",
        counted(std::ssize(guard_), "byte")));
    return;
  }
  StrayWrites stray;
  for (std::size_t i = 0; i < guard_.size(); ++i) {
    if (trailing[i] != guard_[i]) stray.after.add(static_cast<std::int64_t>(i));
  }
  if (const std::optional<Finding> finding = stray.finding("the output"))
    damage.push_back(*finding);
}

}  // namespace exactops::verify

// Checks a kernel's output that is in a file. Every check of a file goes through here.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "io/input_file.hpp"
#include "verify/diagnose/examination.hpp"
#include "verify/files/verdict.hpp"

namespace exactops::verify {

// Opens a file, and refuses it unless it has the type that `options` expects.
io::InputFile open_as(const std::filesystem::path& file, const io::OpenOptions& options);

// Takes the place of `examine`. A suite passes one that does not diagnose each of its failures.
using Examiner =
    std::function<Result(const Comparison&, const CheckOptions&, std::vector<Finding> damage)>;

class OutputFiles {
 public:
  // Reads both files. Any bytes after a raw prefill's tensor are a guard, which the output must
  // still have after its own.
  OutputFiles(const std::filesystem::path& actual, std::optional<io::InputFile> prefill,
              const TensorType& type, const Progress& progress);

  [[nodiscard]] Result check(const SignaturePtr& signature, const std::vector<ConstView>& inputs,
                             CheckOptions options, const Examiner& examiner = {}) const;

 private:
  void check_guard(const std::string& before, const std::string& after);

  std::optional<Tensor> actual_;
  std::optional<Tensor> prefill_;
  // Says why the check fails, if the prefill has a guard and the output does not.
  std::string missing_guard_;
  std::vector<Finding> damage_;
  std::vector<std::string> warnings_;
};

// `name` becomes the name of the JUnit test.
Verdict verdict_of(const std::string& name, const Result& result);

}  // namespace exactops::verify

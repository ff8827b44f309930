// Checks a kernel's output that is in a file. Every check of a file goes through here.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "io/input_file.hpp"
#include "verify/files/verdict.hpp"
#include "verify/observe/observation.hpp"

namespace exactops::verify {

// Opens a file, and refuses it unless it has the type that `options` expects.
io::InputFile open_as(const std::filesystem::path& file, const io::OpenOptions& options);

class OutputFiles {
 public:
  // Reads both files. Any bytes after a raw prefill's tensor are a guard, which the output must
  // still have after its own.
  OutputFiles(const std::filesystem::path& actual, std::optional<io::InputFile> prefill,
              const TensorType& type, const Progress& progress);

  // The comparison is valid as long as this and the inputs are.
  [[nodiscard]] Comparison comparison(const SignaturePtr& signature,
                                      const std::vector<ConstView>& inputs,
                                      CheckOptions options) const;
  [[nodiscard]] Observation observe(std::string id, const CaseSpec& spec,
                                    const Comparison& comparison,
                                    const CheckOptions& options) const;

  // The whole check of this one output. `name` is the test's in JUnit.
  [[nodiscard]] Verdict check(const std::string& name, const SignaturePtr& signature,
                              const std::vector<ConstView>& inputs,
                              const CheckOptions& options) const;

 private:
  void check_guard(const std::string& before, const std::string& after);

  std::optional<Tensor> actual_;
  std::optional<Tensor> prefill_;
  // Says why the check fails, if the prefill has a guard and the output does not.
  std::string missing_guard_;
  std::vector<Damage> damage_;
  std::vector<std::string> warnings_;
};

// `name` is the test's in JUnit.
Verdict verdict_of(const std::string& name, const Report& report);

}  // namespace exactops::verify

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

// The files of one call's outputs.
class OutputFiles {
 public:
  // Reads the next output. Any bytes after a raw prefill's tensor are a guard, which the output
  // must still have after its own. `name` is that of an output of a signature with dimensions, and
  // `untouched` marks its elements that must keep their bits.
  void add(const std::filesystem::path& actual, std::optional<io::InputFile> prefill,
           const TensorType& type, const Progress& progress, const std::string& name = "",
           WipedTensor untouched = nullptr);

  // They are valid as long as this and the inputs are.
  [[nodiscard]] std::vector<Comparison> comparisons(const SignaturePtr& signature,
                                                    const std::vector<ConstView>& inputs,
                                                    CheckOptions options) const;
  [[nodiscard]] Observation observe(std::string id, const CaseSpec& spec,
                                    const std::vector<Comparison>& comparisons,
                                    const CheckOptions& options) const;

  // The whole check of these outputs. `name` is the test's in JUnit.
  [[nodiscard]] Verdict check(const std::string& name, const SignaturePtr& signature,
                              const std::vector<ConstView>& inputs,
                              const CheckOptions& options) const;

 private:
  struct Output {
    Tensor actual;
    std::optional<Tensor> prefill;
    WipedTensor untouched;
  };

  void check_guard(const std::string& before, const std::string& after, const std::string& name);

  std::vector<Output> outputs_;
  // Says why the check fails, if a prefill has a guard and its output does not.
  std::string missing_guard_;
  std::vector<Damage> damage_;
  std::vector<std::string> warnings_;
};

// Refuses an output that is the same tensor as `given`, since such a check shows nothing of a
// kernel. Both paths are as the user typed them. `role` says what `given` is.
void require_other_tensor(const std::filesystem::path& actual, const std::filesystem::path& given,
                          std::string_view role);

// `name` is the test's in JUnit.
Verdict verdict_of(const std::string& name, const Report& report);

}  // namespace exactops::verify

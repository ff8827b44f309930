// Pairs shapes with data and attributes, for one combination of dtypes. Every case is contiguous,
// and inside the kernel's domain.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "verify/cases/domain.hpp"

namespace exactops::verify {

// A larger shape of the caller's gets one case only. Its hard data holds every edge many times.
inline constexpr std::int64_t most_repeated_given_elements = 1 << 22;
// To hold an eye's far diagonal, shapes grow to the first size. Where that is too little, only the
// smallest that holds it is tried, up to the second size, or to any size under effort deep.
inline constexpr std::int64_t most_following_elements = 1 << 22;
inline constexpr std::int64_t most_elements_for_one_diagonal = 1 << 27;

using CaseSpecs = std::vector<CaseSpec>;

class ContiguousCases {
 public:
  // The domain must outlive this.
  ContiguousCases(const SignaturePtr& signature, const std::vector<DType>& dtypes,
                  const Domain& domain, std::uint64_t seed);

  // The signature's own shapes, and the cases that are there for their values.
  [[nodiscard]] CaseSpecs listed() const;
  // The cases of effort smoke, the most important first.
  [[nodiscard]] CaseSpecs smoke() const;
  // The shapes that hold the signature's least output, if the listed ones may be too small for it.
  [[nodiscard]] CaseSpecs following(Effort effort) const;
  // One case for each entry.
  [[nodiscard]] CaseSpecs of(const std::vector<ShapeEntry>& entries,
                             CaseData data = CaseData::hard) const;

  // All the cases of a caller's shapes. Refuses shapes that the operator or the domain does not
  // take.
  [[nodiscard]] CaseSpecs given(const std::vector<Shape>& all_shapes, Effort effort) const;

 private:
  [[nodiscard]] CaseSpec make(const std::vector<Shape>& shapes, CaseData data,
                              std::int64_t variant = 0) const;
  [[nodiscard]] CaseSpec make_only_case(const std::vector<Shape>& shapes, CaseData data) const;
  [[nodiscard]] std::int64_t count_crosses(const std::vector<Shape>& shapes) const;
  void add(CaseSpecs& cases, const ShapeEntry& entry, CaseData data,
           std::int64_t variants = 1) const;
  void add_with_attributes(CaseSpecs& cases, const std::vector<Shape>& shapes,
                           std::size_t count) const;
  void add_vector(CaseSpecs& cases, std::int64_t size) const;
  void add_crosses(CaseSpecs& cases, const ShapeEntry& entry) const;
  void add_whole_space(CaseSpecs& cases) const;
  void add_broadcast_values(CaseSpecs& cases) const;

  const Signature& signature_;
  const Domain& domain_;
  CaseSpec base_;
};

}  // namespace exactops::verify

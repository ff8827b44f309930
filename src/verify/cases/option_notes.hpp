// What a report says about the options that chose its cases.
#pragma once

#include <string>
#include <vector>

#include <exactops/verify/sweep.hpp>

#include "verify/signature/signature.hpp"

namespace exactops::verify {

// What the domain and the effort leave out, as phrases such as "ranks other than 1, 2". The options
// are ones that list_cases accepts.
std::vector<std::string> left_out_by(const Signature& signature, const SweepOptions& options);

// Sentences on the options that the caller may have meant otherwise, or that had no effect.
std::vector<std::string> how_options_were_read(const Signature& signature,
                                               const SweepOptions& options);

}  // namespace exactops::verify

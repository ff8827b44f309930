// The evidence for the cause approximate-divide.
//
// Its fault model is a bound, which any small error would meet. So the cause is considered only
// where the errors also bear a mark of an estimate.
#pragma once

#include <string>

#include "verify/diagnose/evidence.hpp"

namespace exactops::verify {

// True if the sampled wrong elements bear such a mark, and no exactly replayed causes give them.
bool suggests_approximate_divide(const Evidence& evidence);

// Sentences on the largest error, and on the special operands that go wrong. It reads the whole
// output.
std::string describe_approximate_divide(const Evidence& evidence);

}  // namespace exactops::verify

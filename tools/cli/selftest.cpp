#include "verify/selftest.hpp"

#include "commands.hpp"

namespace exactops::cli {

int selftest(const Arguments& /*arguments*/) {
  const verify::SelftestResult result = verify::selftest();
  fmt::print("{}", result.text);
  return result.passed ? status_done : status_failed;
}

}  // namespace exactops::cli

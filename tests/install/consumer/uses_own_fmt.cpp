// A program with an fmt of its own, which may be of any version.
#include <string>

#include <fmt/format.h>

#include <exactops/exactops.hpp>

int main() {
  try {
    exactops::backend(fmt::format("no-{:.1f}", 1.25));
  } catch (const exactops::Error& error) {
    return std::string(error.what()).find("no-1.2") != std::string::npos ? 0 : 1;
  }
  return 1;
}

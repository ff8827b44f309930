#include <nlohmann/json.hpp>

#include "commands.hpp"
#include "core/text.hpp"

namespace exactops::cli {

int info(const Arguments& arguments) {
  std::vector<std::string_view> names;
  for (const Backend& each : backends()) names.push_back(each.name());
  if (arguments.json) {
    const nlohmann::ordered_json json{
        {"version", EXACTOPS_VERSION}, {"backends", names}, {"default_backend", Backend().name()}};
    fmt::print("{}\n", json.dump(2));
  } else {
    fmt::print("exactops {}\nbackends: {}\ndefault:  {}\n", EXACTOPS_VERSION, join(names),
               Backend().name());
  }
  return status_done;
}

}  // namespace exactops::cli

// A case with its buffers, which every contender shares.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "cases.hpp"

namespace exactops::bench {

using Runner = std::function<void()>;

class Workload {
 public:
  explicit Workload(const Case& of);

  [[nodiscard]] Runner runner(Backend backend, int threads) const;
  // Adds what the case does after each call.
  [[nodiscard]] Runner complete(const Runner& call) const;
  // The share of elements in which a runner's output differs from ours.
  [[nodiscard]] double share_differing(const Runner& other) const;

  [[nodiscard]] const View& out() const { return views_.back(); }
  [[nodiscard]] const View& input(std::size_t index) const { return views_[index]; }
  [[nodiscard]] std::size_t inputs() const { return views_.size() - 1; }
  [[nodiscard]] std::int64_t elements() const;
  // Of all tensors' elements, with a broadcast one counted once.
  [[nodiscard]] std::int64_t bytes() const;

  const Case& description;

 private:
  std::vector<Tensor> buffers_;
  std::vector<View> views_;
};

// Another way to do the same work. Each registers itself, so that the build alone decides which
// exist.
struct Peer {
  std::string name;
  std::string version;
  // Its ordinary formulations of the workload, of which the fastest counts.
  std::vector<Runner> (*formulations)(const Workload&);
  // Null if it has one thread only.
  void (*set_threads)(int) = nullptr;
  bool computes_result = true;
};

inline std::vector<Peer>& peers() {
  static std::vector<Peer> registered;
  return registered;
}

}  // namespace exactops::bench

#include "verify/run/kernel_runner.hpp"

#include <algorithm>
#include <optional>

#include "core/progress.hpp"
#include "core/text.hpp"
#include "verify/base/wipe.hpp"
#include "verify/run/crash_notice.hpp"
#include "verify/run/poison.hpp"

namespace exactops::verify {
namespace {

class ThisProcess final : public KernelRunner {
 public:
  explicit ThisProcess(const Kernel& kernel) : kernel_(kernel) {}

  Block allocate(std::size_t bytes, std::optional<ByteRange> elements) override {
    return elements ? allocate_on_heap(bytes, *elements) : map_pages(bytes);
  }

  Ending call(const KernelCall& given) override {
    const CrashNotice::Case running(given.id);
    return call_directly(kernel_, given);
  }

  bool restart() override { return false; }

 private:
  const Kernel& kernel_;
};

}  // namespace

Ending call_directly(const Kernel& kernel, const KernelCall& given) {
  using enum Ending::Kind;
  for (const View& output : given.outputs) poison_caches(output, given.has_reference);
  // A kernel may allocate a buffer with far rows anew, and filling its gaps would take gigabytes.
  const auto has_gaps = [](const KernelCall::Storage& each) { return each.used.size() > 1; };
  std::optional<PoisonedHeap> heap;
  if (std::ranges::none_of(given.storages, has_gaps)) heap.emplace();
  try {
    kernel.call(given);
    return {};
  } catch (const Cancelled&) {
    throw;
  } catch (const CannotCall&) {
    throw;
  } catch (const Unsupported& reason) {
    return {declined, *reason.what() != '\0' ? reason.what() : "no reason given"};
  } catch (const UnusableOutput& error) {
    return {threw, error.what()};
  } catch (const std::exception& error) {
    return {threw, fmt::format("The kernel threw: {}", error.what())};
  } catch (...) {
    return {threw, "The kernel threw something other than a std::exception."};
  }
}

std::unique_ptr<KernelRunner> make_runner(const Kernel& kernel, const SweepOptions& options,
                                          std::function<void()> while_waiting) {
  if (options.isolate || options.timeout)
    return run_in_child_process(kernel, options.timeout, std::move(while_waiting));
  return std::make_unique<ThisProcess>(kernel);
}

}  // namespace exactops::verify

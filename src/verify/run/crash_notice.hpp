// Names the running case on stderr if a signal ends this process.
#pragma once

#include <string>

namespace exactops::verify {

// While one exists, a fatal signal prints the running case's id and then takes its usual course.
// Where Ctrl-C would end the process at once, the first one is held back until the sweep has shown
// its findings.
class CrashNotice {
 public:
  CrashNotice();
  CrashNotice(const CrashNotice&) = delete;
  CrashNotice& operator=(const CrashNotice&) = delete;
  ~CrashNotice();

  [[nodiscard]] static bool is_interrupted();
  // Lets the Ctrl-C that was held back end the process.
  static void resume_interrupt();

  // Marks a case as running, for as long as this exists.
  class Case {
   public:
    // `id` must outlive this.
    explicit Case(const std::string& id);
    Case(const Case&) = delete;
    Case& operator=(const Case&) = delete;
    ~Case();

   private:
    const std::string& id_;
  };
};

}  // namespace exactops::verify

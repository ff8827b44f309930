// The life of the forked process in which an isolated kernel runs. Windows has none.
#pragma once

#include <functional>
#include <string>

namespace exactops::verify {

// The child and the processes that it starts form a group. They all end when this object is
// destroyed and, on Linux, when this process ends for whatever reason.
class ChildProcess {
 public:
  // `fork` returns as the system's does. The child calls `serve` with its end of the socket, and
  // then exits. Throws Error if no process can be started.
  ChildProcess(const std::function<int()>& fork, const std::function<void(int socket)>& serve);
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess();

  [[nodiscard]] int id() const { return id_; }
  [[nodiscard]] int socket() const { return socket_; }
  [[nodiscard]] bool has_ended() const;
  // Ends the group, and returns a sentence on how the child ended. Call it at most once.
  std::string end();

 private:
  // Where SIGCHLD is ignored, the system discards a child's exit status. While one of these exists,
  // it keeps the status.
  struct KeepExitStatus {
    KeepExitStatus();
    KeepExitStatus(const KeepExitStatus&) = delete;
    KeepExitStatus& operator=(const KeepExitStatus&) = delete;
    ~KeepExitStatus();
  };

  KeepExitStatus keep_exit_status_;
  int id_ = 0;
  int socket_ = -1;
};

}  // namespace exactops::verify

// Ctrl-C, SIGTERM and a closed terminal, as requests to save and stop.
#pragma once

#include <csignal>
#include <map>

namespace gtm {

class StopSignals {
 public:
  StopSignals() = default;
  ~StopSignals() { release(); }
  StopSignals(const StopSignals&) = delete;
  StopSignals& operator=(const StopSignals&) = delete;

  /// Until `release`, only a second Ctrl-C ends the process.
  void catch_them();
  void release();

  static bool has_come();
  /// By the signal that came, so that a shell stops the loop or script that this is part of.
  [[noreturn]] static void end_process();

 private:
  std::map<int, struct sigaction> before_;
};

}  // namespace gtm

#pragma once

#include <string>

namespace weir {

/// The pipeline that a message is about. Both are empty if there is none.
struct LogSubject {
  std::string pipeline;
  /// As `--expose` names it.
  std::string output;
};

/// That of this thread's messages. A thread that works for another starts by copying its subject.
inline thread_local LogSubject log_subject;

}  // namespace weir

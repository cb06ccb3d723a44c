#pragma once

#include <string>

namespace weir {

struct AwsKeys {
  std::string id;
  std::string secret;
  /// Empty unless the keys are temporary.
  std::string session_token;
};

}  // namespace weir

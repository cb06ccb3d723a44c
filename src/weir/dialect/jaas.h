#pragma once

#include <map>
#include <string>
#include <string_view>

namespace weir {

/// Each `name=value` or `name="value"` of a JAAS entry, in which the Java clients of Kafka and
/// Fluss are given a login. Registers the secrets among them.
std::map<std::string, std::string> ReadJaasOptions(std::string_view entry);

}  // namespace weir

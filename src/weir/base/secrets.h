#pragma once

#include <string>
#include <string_view>

namespace weir {

/// Remembers a value that must never be printed.
void RegisterSecret(std::string_view value);

/// The same for one that is replaced again and again, such as a session's token. Only the newest
/// few hundred are remembered.
void RegisterPassingSecret(std::string_view value);

/// Whether a setting's name, such as `sasl.password`, says that its value is a secret.
bool NamesSecret(std::string_view setting);

/// `text` with each registered secret replaced by `***`. Every message passes through it.
std::string MaskSecrets(std::string_view text);

}  // namespace weir

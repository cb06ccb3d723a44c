#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "support/temp_folder.h"

namespace weir::fuzz {

// What a target sees of the world. An input may name any variable, file or server, so it finds only
// the variable SET, the files in Folder(), and what is scripted here.

void EnterSandbox();

const TempFolder& Folder();

bool IsInFolder(const std::string& path);

/// Replaces a file of Folder(), and returns its path.
std::string PutFile(std::string_view name, std::string_view bytes);

/// Each HTTP request from now on gets the next part of `script`, which is a status of three digits
/// and a body. After the last there is an outage. `script` must outlive the requests.
void ScriptReplies(std::string_view script);

/// A Fluss socket from now on receives `bytes`, at most `piece` of them at a time and with a wait
/// before each piece, and is then closed. `bytes` must outlive the socket.
void ScriptStream(std::string_view bytes, std::size_t piece);

}  // namespace weir::fuzz

#include "weir/connector/file/json_scanner.h"

#include "weir/base/utf16.h"

namespace weir::file {
namespace {

bool IsSeparator(char byte) {
  return byte == ' ' || byte == '\n' || byte == ',' || byte == '\r' || byte == '\t';
}

bool EndsWord(char byte) { return IsSeparator(byte) || std::string_view("[]{}\"").contains(byte); }

}  // namespace

std::size_t JsonScanner::Advance(std::string_view bytes) {
  if (!damage_.empty()) return 0;
  return in_record() ? PassRecord(bytes) : PassSeparators(bytes);
}

std::size_t JsonScanner::PassSeparators(std::string_view bytes) {
  for (std::size_t at = 0; at < bytes.size(); ++at) {
    const char byte = bytes[at];
    // Files that were concatenated have a mark between them too.
    if (IsSeparator(byte) || (!in_array_ && kByteOrderMark.contains(byte))) continue;
    if (byte == (in_array_ ? ']' : '[')) {
      in_array_ = !in_array_;
      continue;
    }
    if (byte == '}' || byte == ']') {
      damage_ = "a bracket closes nothing";
    } else if (!in_array_ && byte != '{') {
      damage_ = "there is text between the records";
    } else {
      state_ = EndsWord(byte) ? State::kStructure : State::kWord;
    }
    return at;
  }
  return bytes.size();
}

std::size_t JsonScanner::PassRecord(std::string_view bytes) {
  std::size_t at = 0;
  for (; at < bytes.size() && in_record(); ++at) {
    if (state_ != State::kWord) {
      if (!(in_string() ? TakeInString(bytes[at]) : TakeInStructure(bytes[at]))) break;
    } else if (EndsWord(bytes[at])) {
      state_ = State::kBetween;
      break;
    }
  }
  return at;
}

bool JsonScanner::TakeInStructure(char byte) {
  if (byte == '"') {
    state_ = State::kString;
  } else if (byte == '{' || byte == '[') {
    awaited_ += byte == '{' ? '}' : ']';
  } else if (byte == '}' || byte == ']') {
    if (!awaited_.ends_with(byte)) {
      damage_ = "its brackets do not match";
      return false;
    }
    awaited_.pop_back();
    if (awaited_.empty()) state_ = State::kBetween;
  }
  return true;
}

bool JsonScanner::TakeInString(char byte) {
  if (byte == '\n') {
    damage_ = "a quote is left open at the end of a line";
    return false;
  }
  if (byte == '"' && !escaped_) state_ = awaited_.empty() ? State::kBetween : State::kStructure;
  escaped_ = byte == '\\' && !escaped_;
  return true;
}

}  // namespace weir::file

#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace weir::file {

/// Finds where records begin and end in JSON that is not laid out in lines. A record is an object
/// at the top, or an element of an array there. It follows only brackets and quotes: whether a
/// record is valid is for the decoder to say.
class JsonScanner {
 public:
  /// Goes on through `bytes` until a record is about to begin, or has ended, or damage() is found.
  /// Returns how many it has passed.
  std::size_t Advance(std::string_view bytes);

  [[nodiscard]] bool in_record() const { return state_ != State::kBetween; }
  [[nodiscard]] bool in_string() const { return state_ == State::kString; }
  [[nodiscard]] bool in_array() const { return in_array_; }
  /// Why the next byte cannot be passed; empty if it can.
  [[nodiscard]] std::string_view damage() const { return damage_; }

 private:
  enum class State : std::uint8_t { kBetween, kStructure, kString, kWord };

  std::size_t PassSeparators(std::string_view bytes);
  std::size_t PassRecord(std::string_view bytes);
  /// Each returns whether `byte` is a part of the record.
  bool TakeInStructure(char byte);
  bool TakeInString(char byte);

  State state_ = State::kBetween;
  bool in_array_ = false;
  bool escaped_ = false;
  /// The brackets that the record has yet to close, the innermost last.
  std::string awaited_;
  std::string_view damage_;
};

}  // namespace weir::file

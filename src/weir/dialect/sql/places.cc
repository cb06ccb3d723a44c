#include "weir/dialect/sql/places.h"

#include <algorithm>

namespace weir::sql {
namespace {

bool IsBlank(char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; }

/// Steps through a scalar as the file spells it.
class Spelling {
 public:
  Spelling(std::string_view file_text, const Location& start) : rest_(file_text) {
    while (!rest_.empty() && place_ < std::pair(start.line, start.column)) Advance();
    if (rest_.starts_with('|') || rest_.starts_with('>')) {
      while (!rest_.empty() && rest_.front() != '\n') Advance();
    } else if (rest_.starts_with('"') || rest_.starts_with('\'')) {
      quote_ = rest_.front();
      Advance();
    }
  }

  [[nodiscard]] std::pair<int, int> place() const { return place_; }

  /// Indentation and folding change only the blanks of a value.
  void SkipBlanks() {
    while (!rest_.empty()) {
      if (AtEscape() && (IsBlank(rest_[1]) || std::string_view("nrt").contains(rest_[1]))) {
        Advance();
      } else if (!IsBlank(rest_.front())) {
        return;
      }
      Advance();
    }
  }

  bool Take(char wanted) {
    if (AtEscape() || (quote_ == '\'' && rest_.starts_with("''"))) Advance();
    if (!rest_.starts_with(wanted)) return false;
    Advance();
    return true;
  }

 private:
  [[nodiscard]] bool AtEscape() const {
    return quote_ == '"' && rest_.size() > 1 && rest_.front() == '\\';
  }

  void Advance() {
    const char passed = rest_.front();
    rest_.remove_prefix(1);
    if (passed == '\n') {
      place_ = {place_.first + 1, 1};
    } else if (rest_.empty() || (static_cast<unsigned char>(rest_.front()) & 0xC0U) != 0x80U) {
      ++place_.second;
    }
  }

  std::string_view rest_;
  std::pair<int, int> place_{1, 1};
  char quote_ = '\0';
};

}  // namespace

Places::Places(std::string_view value, Location start, std::string_view file_text)
    : start_(std::move(start)) {
  Spelling spelling(file_text, start_);
  for (const char byte : value) {
    if (!IsBlank(byte)) spelling.SkipBlanks();
    const std::pair<int, int> place = spelling.place();
    if (file_text.empty() || (!IsBlank(byte) && !spelling.Take(byte))) return;
    places_.push_back(place);
  }
}

Location Places::At(std::size_t offset) const {
  if (places_.empty()) return start_;
  const auto [line, column] = places_[std::min(offset, places_.size() - 1)];
  return {.file = start_.file, .line = line, .column = column};
}

}  // namespace weir::sql

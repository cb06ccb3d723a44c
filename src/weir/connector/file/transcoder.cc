#include "weir/connector/file/transcoder.h"

#include <utility>

#include "weir/base/utf16.h"

namespace weir::file {
namespace {

bool MayBecomeUtf16(std::string_view head) {
  return head.size() < 2 || (head.size() < 4 && (head.contains('\0') || Utf16OrderByMark(head)));
}

}  // namespace

void Transcoder::Append(std::string_view part, std::string& text) {
  const bool last = part.empty();
  undecoded_ += part;
  if (utf16_ != Utf16::kNever) {
    if (!last && MayBecomeUtf16(undecoded_)) return;
    order_ = Utf16OrderByMark(undecoded_);
    if (!order_ && utf16_ == Utf16::kByMarkOrZeros) order_ = Utf16OrderByZeros(undecoded_, 2);
    utf16_ = Utf16::kNever;
  }
  if (order_) {
    undecoded_.erase(0, AppendFromUtf16(undecoded_, *order_, last, text));
  } else {
    text += std::exchange(undecoded_, {});
  }
}

}  // namespace weir::file

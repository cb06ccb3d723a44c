#include "weir/fluss/remote_log.h"

#include <arrow/buffer.h>
#include <arrow/io/interfaces.h>

#include <algorithm>
#include <utility>

#include "weir/base/arrow_status.h"
#include "weir/base/limits.h"
#include "weir/fluss/log_batch.h"

namespace weir::fluss {

RemoteLog::RemoteLog(Client& client, std::map<std::string, std::string> properties,
                     std::int64_t window_bytes)
    : client_(&client), own_properties_(std::move(properties)), window_bytes_(window_bytes) {}

Status RemoteLog::Open(const RemoteSegment& segment) {
  Close();
  RenewStore(segment.uri);
  uri_ = segment.uri;
  WEIR_ASSIGN(file_, store_->Open(uri_));
  WEIR_ASSIGN(size_, FromArrow(file_->GetSize(), "read " + uri_));
  position_ = std::clamp<std::int64_t>(segment.position, 0, size_);
  return {};
}

void RemoteLog::Close() {
  file_.reset();
  window_.reset();
}

/// The cluster's credentials expire, so they are asked for with each segment.
void RemoteLog::RenewStore(const std::string& uri) {
  std::map<std::string, std::string> properties = own_properties_;
  if (uri.starts_with("s3") && !properties.contains("s3.access-key-id")) {
    // A cluster that hands out none leaves it to this machine's own.
    if (auto handed_out = client_->LoadStorageProperties()) properties.merge(*handed_out);
  }
  if (store_ && properties == store_properties_) return;
  store_ = MakeFileStore(properties);
  store_properties_ = std::move(properties);
}

Result<std::string_view> RemoteLog::Peek() {
  WEIR_TRY(Load(window_bytes_));
  const std::int64_t first = LogBatchSize(std::string_view(*window_)).value_or(0);
  if (first > window_->size() && first <= std::min(size_ - position_, kMaxExpandedBatchBytes)) {
    WEIR_TRY(Load(first));
  }
  return std::string_view(*window_);
}

Status RemoteLog::Load(std::int64_t bytes) {
  window_.reset();
  WEIR_ASSIGN(window_, FromArrow(file_->ReadAt(position_, std::min(bytes, size_ - position_)),
                                 "read " + uri_));
  return {};
}

}  // namespace weir::fluss

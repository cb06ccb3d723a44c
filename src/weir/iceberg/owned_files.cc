#include "weir/iceberg/owned_files.h"

#include <algorithm>
#include <iterator>
#include <mutex>
#include <tuple>

#include "weir/base/uri.h"
#include "weir/iceberg/transfers.h"

namespace weir::iceberg {

Status OwnedFiles::Write(const std::string& uri, std::string_view bytes) {
  Status written = store_->Write(uri, bytes);
  Note(uri, written);
  return written;
}

Status OwnedFiles::Adopt(std::span<NewFile> files) {
  std::vector<std::string> uris;
  std::vector<std::string> paths;
  for (NewFile& file : files) {
    if (LocalPath(file.data.uri)) {
      file.local.Keep();
      stored_.insert(file.data.uri);
    } else if (!stored_.contains(file.data.uri)) {
      uris.push_back(file.data.uri);
      paths.push_back(file.local.path());
    }
  }
  std::mutex mutex;
  return TransferEach(uris, [&](std::size_t index) {
    Status uploaded = store_->Upload(paths[index], uris[index]);
    if (uploaded) std::ignore = RemoveFile(paths[index]);
    const std::scoped_lock lock(mutex);
    Note(uris[index], uploaded);
    return uploaded;
  });
}

void OwnedFiles::RemoveAllBut(const std::set<std::string>& kept) {
  if (!in_outage_) stored_.merge(failed_);
  std::vector<std::string> uris;
  std::ranges::set_difference(stored_, kept, std::back_inserter(uris));
  std::ignore = TransferEach(uris, [&](std::size_t index) { return store_->Remove(uris[index]); });
}

void OwnedFiles::Note(const std::string& uri, const Status& outcome) {
  (outcome ? stored_ : failed_).insert(uri);
  in_outage_ = !outcome && outcome.error().kind == ErrorKind::kUnavailable;
}

}  // namespace weir::iceberg

#include "weir/connector/fluss/sink_spool.h"

#include <optional>
#include <utility>

#include "weir/fluss/batch_bytes.h"
#include "weir/format/binary_numbers.h"

namespace weir::fluss {

Status StagedBatches::Add(const Destination& destination, std::string_view batch) {
  const std::size_t first = std::hash<std::string>()(destination.partition) % senders_;
  const auto sender = static_cast<int>((first + destination.bucket) % senders_);
  destinations_.try_emplace(destination, sender);
  Spool& spool = spools_.try_emplace(sender, memory_bytes_ / senders_).first->second;
  std::string label;
  AppendFixed(destination.bucket, label);
  WEIR_TRY(spool.Append(label + destination.partition));
  return spool.Append(batch);
}

Status StagedBatches::ForEach(int sender, const Take& take) const {
  const auto spool = spools_.find(sender);
  if (spool == spools_.end()) return {};
  std::optional<Destination> next;
  return spool->second.ForEach([&](std::string_view entry) {
    if (next) return take(*std::exchange(next, std::nullopt), entry);
    next = {.partition = std::string(entry.substr(sizeof(std::int32_t))),
            .bucket = LoadAt<std::int32_t>(entry, 0)};
    return Status();
  });
}

}  // namespace weir::fluss

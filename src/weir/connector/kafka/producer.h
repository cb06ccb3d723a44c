#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "weir/base/result.h"
#include "weir/connector/kafka/client.h"
#include "weir/connector/kafka/config.h"
#include "weir/connector/kafka/patience.h"

namespace weir::kafka {

struct Outgoing {
  std::optional<std::string_view> key;
  /// Absent in a tombstone.
  std::optional<std::string_view> value;
};

/// The code of the error for a transaction that outlasted `transaction.timeout.ms`.
inline constexpr std::string_view kTimedOut = "kafka-timed-out";

/// Writes transactions under one transactional id. One thread uses it. It waits for as long as the
/// brokers keep taking records, and fails with kUnavailable once they have taken none for a while.
class Producer {
 public:
  static Result<std::unique_ptr<Producer>> Make(const ClientConfig& config);
  Producer() = default;
  Producer(const Producer&) = delete;
  Producer& operator=(const Producer&) = delete;
  Producer(Producer&&) = delete;
  Producer& operator=(Producer&&) = delete;
  ~Producer();

  /// Shuts out every earlier producer of the id, and sees its last transaction to an end, committed
  /// or aborted. It does so once, however often it is called.
  Status Fence(const Patience& patience);

  /// librdkafka has given up on it, so that calling Fence() again is of no use.
  [[nodiscard]] bool is_dead() const;

  /// Commits all that `send` sends, or none of it. After a failure it is unknown which, and the
  /// producer is of no more use: only the Fence() of a new one settles the outcome.
  Status Transact(const std::function<Status()>& send);

  /// Without a partition, the key chooses one.
  Status Send(const std::string& topic, const Outgoing& message,
              std::optional<std::int32_t> partition = {});
  /// Waits until the brokers have all that was sent.
  Status Flush();

 private:
  using Clock = std::chrono::steady_clock;
  using ErrorHandle = Handle<rd_kafka_error_t, rd_kafka_error_destroy>;

  struct Undelivered {
    rd_kafka_resp_err_t code = RD_KAFKA_RESP_ERR_NO_ERROR;
    std::string topic;
    std::size_t bytes = 0;
  };

  static void OnDelivery(rd_kafka_t* handle, const rd_kafka_message_t* message, void* client);

  Status AwaitDelivery();
  Status Check(const ErrorHandle& error) const;
  [[nodiscard]] std::unexpected<Error> Explain(const Undelivered& message) const;
  [[nodiscard]] std::unexpected<Error> Explain(rd_kafka_resp_err_t code,
                                               std::string_view said) const;

  std::string name_;
  std::chrono::milliseconds transaction_timeout_{};
  bool has_fenced_ = false;
  /// Of the open transaction.
  std::optional<Clock::time_point> began_;
  /// Sent, and not yet reported on.
  std::int64_t pending_messages_ = 0;
  std::size_t pending_bytes_ = 0;
  std::optional<Undelivered> undelivered_;
  std::unique_ptr<Client> client_;
};

}  // namespace weir::kafka

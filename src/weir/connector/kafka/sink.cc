#include "weir/connector/kafka/sink.h"

#include <fmt/format.h>

#include <chrono>
#include <mutex>
#include <optional>
#include <utility>

#include "weir/base/text.h"
#include "weir/connector/kafka/cluster.h"
#include "weir/connector/kafka/committer.h"
#include "weir/connector/kafka/config.h"
#include "weir/connector/kafka/position_log.h"
#include "weir/connector/kafka/scan.h"
#include "weir/connector/kafka/walk.h"
#include "weir/connector/kafka/writer.h"
#include "weir/format/context.h"
#include "weir/format/delimited/encoder.h"
#include "weir/model/topic_name.h"

namespace weir {
namespace kafka {
namespace {

using namespace std::chrono_literals;
using registry::StoredSchema;

constexpr auto kStepLimit = 8s;

/// Reads as the registry does, and only notes what would be registered.
class DryRegistry final : public registry::Registry {
 public:
  DryRegistry(std::shared_ptr<Registry> real, std::vector<std::string>& changes)
      : real_(std::move(real)), changes_(&changes) {}

  Status Probe() override { return real_->Probe(); }
  Result<std::shared_ptr<const StoredSchema>> Find(std::int32_t id) override {
    return real_->Find(id);
  }
  Result<std::shared_ptr<const StoredSchema>> FindLatest(const std::string& subject) override {
    return real_->FindLatest(subject);
  }
  Result<std::int32_t> Register(const std::string& subject,
                                const StoredSchema& /*schema*/) override {
    changes_->push_back(fmt::format("register the schema under subject '{}', unless it is there",
                                    Printable(subject)));
    return 0;
  }

 private:
  std::shared_ptr<Registry> real_;
  std::vector<std::string>* changes_;
};

ClientConfig ConfigOfProducer(const std::string& pipeline, const KafkaSinkSpec& spec,
                              std::optional<std::int64_t> batch_limit) {
  // The id must not change from release to release, or an upgrade would not fence the old writer.
  const std::string prefix = spec.transaction_prefix.empty() ? "weir" : spec.transaction_prefix;
  return ProducerConfig(spec, fmt::format("{}/{}/{}", prefix, spec.topic, pipeline),
                        batch_limit.value_or(kMiB));
}

class KafkaSink final : public Sink {
 public:
  KafkaSink(const Pipeline& pipeline, KafkaSinkSpec spec)
      : pipeline_(pipeline.id), sink_(pipeline.sink), spec_(std::move(spec)) {}

  [[nodiscard]] std::string Describe() const override {
    return fmt::format("Kafka topic {} at {}", Printable(spec_.topic),
                       Printable(spec_.bootstrap_servers));
  }

  [[nodiscard]] std::string Guarantee() const override {
    return fmt::format(
        "exactly once for read-committed readers: each transaction holds the records, and their "
        "source positions in topic {}",
        kPositionsTopic);
  }

  [[nodiscard]] bool keeps_order() const override { return true; }

  Result<TargetOutlook> Inspect() override {
    WEIR_ASSIGN(const Brokers* brokers, Connect());
    const Patience patience(kStepLimit);
    WEIR_ASSIGN(const std::optional<Topic> topic, brokers->cluster.Find(patience));
    TargetOutlook outlook{.exists = topic.has_value()};
    if (topic) {
      WEIR_TRY(CheckPartition(*topic));
      WEIR_TRY(CheckTarget(brokers->cluster, patience));
    } else {
      outlook.changes.emplace_back("create the topic, with the brokers' defaults");
    }
    WEIR_ASSIGN(const bool has_log, brokers->log.Inspect(patience));
    if (!has_log) {
      outlook.changes.push_back(fmt::format("create the compacted topic {}", kPositionsTopic));
    }
    WEIR_ASSIGN(std::shared_ptr<registry::Registry> registry, OpenRegistry(sink_.registry));
    if (registry) registry = std::make_shared<DryRegistry>(registry, outlook.changes);
    WEIR_TRY(Encoders::Make(sink_, spec_, registry));
    return outlook;
  }

  Result<Schema> Prepare() override {
    WEIR_ASSIGN(Brokers* const brokers, Connect());
    // A schema that is refused must leave no topic behind, and fence no writer.
    WEIR_ASSIGN(registry_, OpenRegistry(sink_.registry));
    WEIR_ASSIGN(const Encoders encoders, Encoders::Make(sink_, spec_, registry_));
    WEIR_TRY(brokers->log.Create(Patience(kStepLimit)));
    const Patience patience(kStepLimit);
    WEIR_ASSIGN(Topic topic, brokers->cluster.Create(std::nullopt, {}, patience));
    WEIR_TRY(CheckPartition(topic));
    WEIR_ASSIGN(const auto batch_limit, CheckTarget(brokers->cluster, patience));
    WEIR_TRY(brokers->committer.TakeOver(std::move(topic), spec_.partition,
                                         ConfigOfProducer(pipeline_, spec_, batch_limit)));
    return encoders.value.stored_schema();
  }

  Result<StoredProgress> Recover() override {
    WEIR_ASSIGN(Brokers* const brokers, Connect());
    return brokers->committer.Recover();
  }

  Result<TargetSurvey> Survey() override {
    WEIR_ASSIGN(const Brokers* brokers, Connect());
    return brokers->committer.Survey();
  }

  [[nodiscard]] RowScreen screen() const override {
    return MakeDelimitedScreen(sink_.format, sink_.fields, false);
  }

  Result<std::unique_ptr<Writer>> NewWriter(std::int64_t buffer_bytes) override {
    WEIR_ASSIGN(Encoders encoders, Encoders::Make(sink_, spec_, registry_));
    return MakeWriter(std::move(encoders), buffer_bytes, publishing_);
  }

  Status Publish(Commit& commit) override {
    const std::scoped_lock lock(*publishing_);
    return brokers_->committer.Publish(commit);
  }

  Result<std::unique_ptr<Scan>> OpenScan() override {
    WEIR_ASSIGN(const Brokers* brokers, Connect());
    const Patience patience(kStepLimit);
    WEIR_ASSIGN(const Topic topic, brokers->cluster.Describe(patience));
    WEIR_ASSIGN(const Extent extent, MeasureSettled(brokers->cluster, topic, 1s, patience));
    return ScanTopic(sink_, ReadingSpec(spec_, spec_.topic), extent);
  }

 private:
  struct Brokers {
    Brokers(const std::string& pipeline, Cluster target, PositionLog positions)
        : cluster(std::move(target)),
          log(std::move(positions)),
          committer(pipeline, cluster, log) {}

    Cluster cluster;
    PositionLog log;
    Committer committer;
  };

  Result<Brokers*> Connect() {
    if (!brokers_) {
      if (Trim(spec_.bootstrap_servers).empty()) {
        return Fail(ErrorKind::kInvalid, "kafka-no-brokers",
                    fmt::format("no brokers are named for topic '{}'", Printable(spec_.topic)),
                    "name the sink's bootstrap servers", sink_.location);
      }
      WEIR_TRY(MakeConf(ConfigOfProducer(pipeline_, spec_, std::nullopt)));
      WEIR_ASSIGN(Cluster cluster, Cluster::Make(ReadingSpec(spec_, spec_.topic)));
      WEIR_ASSIGN(PositionLog log, PositionLog::Make(spec_));
      brokers_ = std::make_unique<Brokers>(pipeline_, std::move(cluster), std::move(log));
    }
    return brokers_.get();
  }

  [[nodiscard]] Status CheckPartition(const Topic& topic) const {
    if (!spec_.partition || *spec_.partition < topic.partitions) return {};
    return Fail(ErrorKind::kInvalid, "kafka-unfit-topic",
                fmt::format("{} has {}, so there is no partition {}", Describe(),
                            Counted(topic.partitions, "partition"), *spec_.partition),
                "partitions are numbered from 0", sink_.location);
  }

  /// Returns the size of the largest batch that it takes.
  Result<std::optional<std::int64_t>> CheckTarget(const Cluster& cluster,
                                                  const Patience& patience) const {
    WEIR_ASSIGN(Properties settings, cluster.Settings(patience));
    if (!spec_.key && settings["cleanup.policy"].contains("compact")) {
      return Fail(ErrorKind::kInvalid, "kafka-unfit-topic",
                  fmt::format("{} is compacted, so it takes no record without a key", Describe()),
                  "give the sink a key, or name another topic", sink_.location);
    }
    return ParseInt64(settings["max.message.bytes"]);
  }

  std::string pipeline_;
  SinkSpec sink_;
  KafkaSinkSpec spec_;
  std::unique_ptr<Brokers> brokers_;
  std::shared_ptr<registry::Registry> registry_;
  std::shared_ptr<std::mutex> publishing_ = std::make_shared<std::mutex>();
};

Status CheckSpec(const Pipeline& pipeline, const KafkaSinkSpec& spec) {
  const auto refuse = [&](std::string_view fault, std::string hint) {
    return Fail(ErrorKind::kInvalid, "kafka-unfit-topic",
                fmt::format("the target topic '{}' {}", Printable(spec.topic), fault),
                std::move(hint), pipeline.sink.location);
  };
  if (spec.topic == kPositionsTopic) return refuse("is weir's own", "name another topic");
  const auto* source = std::get_if<KafkaSourceSpec>(&pipeline.source.connector);
  if (source != nullptr && source->topic == spec.topic &&
      source->bootstrap_servers == spec.bootstrap_servers) {
    return refuse("is also the source, so the run would feed itself", "name another topic");
  }
  return {};
}

}  // namespace
}  // namespace kafka

Result<std::unique_ptr<Sink>> MakeKafkaSink(const Pipeline& pipeline, const KafkaSinkSpec& spec) {
  WEIR_TRY(kafka::CheckSpec(pipeline, spec));
  return std::make_unique<kafka::KafkaSink>(pipeline, spec);
}

}  // namespace weir

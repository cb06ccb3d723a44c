#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "weir/base/result.h"
#include "weir/infer/registered.h"
#include "weir/infer/sampler.h"

namespace weir {

struct TopicShape {
  Format format;
  InferredFields inferred;
  /// The records that the fields were taken from.
  std::int64_t records = 0;
  /// Those that a run will find bad, with the place and the fault of one.
  std::int64_t strays = 0;
  std::string example_stray;
};

/// Finds out what most of a topic's records are: JSON, or framed with the id of a schema.
class TopicSurvey {
 public:
  /// `registry` may be null. `message` picks a Protobuf message, unless it is empty.
  TopicSurvey(std::string topic, std::shared_ptr<registry::Registry> registry, std::string message);

  /// Fails only if the registry does. `locate` says where the record is.
  Status Add(std::string_view record, const std::function<std::string()>& locate);

  /// With no record, it goes by the topic's subject.
  [[nodiscard]] Result<TopicShape> Finish() const;

 private:
  /// The records that one source could read.
  struct Group {
    std::int64_t records = 0;
    std::string first_place;
    /// Of a framed group.
    std::optional<registry::SchemaKind> kind;
    std::string message;
    std::map<std::int32_t, StoredSchemaPtr, std::greater<>> versions;
  };
  struct Version {
    /// Null if the registry has none of that id.
    StoredSchemaPtr schema;
    protobuf::Types types;
  };

  Result<const Version*> FindVersion(std::int32_t id);
  Group& Count(const std::string& name, const std::function<std::string()>& locate);
  void CountBad(const std::string& fault, const std::function<std::string()>& locate);
  [[nodiscard]] Result<std::string> ChooseGroup() const;
  [[nodiscard]] Result<TopicShape> ShapeOfFramed(const Group& group) const;
  [[nodiscard]] Result<TopicShape> ShapeOfEmpty() const;

  std::string topic_;
  std::string subject_;
  std::shared_ptr<registry::Registry> registry_;
  std::string message_;
  JsonSampler json_;
  std::map<std::int32_t, Version> versions_;
  /// By what their records are: "JSON", "Protobuf's shop.Order".
  std::map<std::string, Group> groups_;
  std::int64_t records_ = 0;
  std::int64_t bad_records_ = 0;
  std::string first_bad_;
};

/// The fields of a subject's newest version. `message` is as above.
Result<TopicShape> ShapeOfSchema(const StoredSchemaPtr& schema, const std::string& subject,
                                 const std::string& message);

}  // namespace weir

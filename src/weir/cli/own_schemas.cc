#include "weir/cli/own_schemas.h"

#include <variant>

#include "weir/document/placeholders.h"
#include "weir/format/infer.h"

namespace weir::cli {
namespace {

void WarnIfUnreadable(const Format& format, const Location& location, Diagnostics& diagnostics) {
  const auto* protobuf = std::get_if<ProtobufFormat>(&format);
  if (protobuf != nullptr &&
      (HasPlaceholder(protobuf->schema_text) || HasPlaceholder(protobuf->schema_path) ||
       HasPlaceholder(protobuf->message_name))) {
    return;
  }
  const Status checked = CheckOwnSchema(format);
  if (checked) return;
  const Error& error = checked.error();
  diagnostics.AddWarning(error.code, error.location.file.empty() ? location : error.location,
                         "a run would fail: " + error.message, error.hint);
}

}  // namespace

void WarnOfUnreadableSchemas(const Pipeline& pipeline, Diagnostics& diagnostics) {
  const SourceSpec& source = pipeline.source;
  WarnIfUnreadable(source.format, source.location, diagnostics);
  if (source.key) WarnIfUnreadable(source.key->format, source.location, diagnostics);
  const SinkSpec& sink = pipeline.sink;
  WarnIfUnreadable(sink.format, sink.location, diagnostics);
  const auto* topic = std::get_if<KafkaSinkSpec>(&sink.connector);
  if (topic != nullptr && topic->key) {
    WarnIfUnreadable(topic->key->format, sink.location, diagnostics);
  }
}

}  // namespace weir::cli

#include "weir/dialect/seatunnel/plugin.h"

#include <fmt/format.h>

#include "weir/dialect/seatunnel/console.h"
#include "weir/dialect/seatunnel/fake_source.h"
#include "weir/dialect/seatunnel/fluss.h"
#include "weir/dialect/seatunnel/iceberg_sink.h"
#include "weir/dialect/seatunnel/kafka_sink.h"
#include "weir/dialect/seatunnel/kafka_source.h"
#include "weir/dialect/seatunnel/local_file.h"

namespace weir::seatunnel {

std::span<const Plugin> Plugins() {
  static const std::vector<Plugin> plugins = {
      // In alphabetical order, as messages list them.
      {.name = "Console", .sink = ReadConsoleSink},
      {.name = "FakeSource", .source = ReadFakeSource},
      {.name = "Fluss", .source = ReadFlussSource, .sink = ReadFlussSink},
      {.name = "Iceberg", .sink = ReadIcebergSink},
      {.name = "Kafka", .source = ReadKafkaSource, .sink = ReadKafkaSink},
      {.name = "LocalFile", .source = ReadLocalFileSource, .sink = ReadLocalFileSink},
  };
  return plugins;
}

bool CheckTableCount(SettingsReader& reader, const Node& node, std::size_t count) {
  // Each is a pipeline, with threads of its own.
  constexpr std::size_t kMostTables = 1024;
  if (count <= kMostTables) return true;
  reader.Refuse(node, fmt::format("a job whose sinks receive over {} tables", kMostTables),
                "split it into several jobs");
  return false;
}

}  // namespace weir::seatunnel

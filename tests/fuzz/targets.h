#pragma once

#include <cstddef>
#include <string_view>

namespace weir::fuzz {

// No input may crash a target, make it throw, or make it allocate beyond reason. Each says what
// else must hold. Where an input has several parts, zero bytes stand between them.

struct Input {
  /// The first byte, which picks among the target's options.
  std::size_t choice = 0;
  std::string_view bytes;
};

// decoder_targets.cc
void FuzzJson(Input input);
void FuzzAvro(Input input);
void FuzzProtobuf(Input input);
void FuzzCsv(Input input);
void FuzzFromJson(Input input);

// schema_targets.cc
void FuzzAvroSchema(Input input);
void FuzzProtoSchema(Input input);
void FuzzJsonSchema(Input input);
void FuzzSampler(Input input);

// text_targets.cc
void FuzzValues(Input input);
void FuzzSettings(Input input);
void FuzzArguments(Input input);

// document_targets.cc
void FuzzDocument(Input input);
void FuzzHocon(Input input);
void FuzzSql(Input input);

// dialect_targets.cc
void FuzzJobFile(Input input);
void FuzzStreamt(Input input);

// file_targets.cc
void FuzzCutters(Input input);
void FuzzPositions(Input input);
void FuzzLetters(Input input);

// iceberg_targets.cc
void FuzzTableMetadata(Input input);
void FuzzManifest(Input input);

// fluss_targets.cc
void FuzzFlussBatch(Input input);
void FuzzFlussFrames(Input input);
void FuzzFlussReply(Input input);
void FuzzFlussTable(Input input);

// http_targets.cc
void FuzzGateway(Input input);
void FuzzRegistry(Input input);
void FuzzCatalog(Input input);

}  // namespace weir::fuzz

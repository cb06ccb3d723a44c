#pragma once

#include <memory>

#include "weir/base/result.h"
#include "weir/format/decoder.h"
#include "weir/format/encoder.h"

// Protobuf's part of MakeDecoder, MakeEncoder, InferFields and CheckOwnSchema.

namespace weir::protobuf {

Result<std::unique_ptr<Decoder>> MakeDecoder(const ProtobufFormat& format,
                                             const FormatContext& context, ColumnBuilder& structs);

Result<std::unique_ptr<Encoder>> MakeEncoder(const ProtobufFormat& format,
                                             const FormatContext& context, const Schema& fields);

Result<Schema> InferFields(const ProtobufFormat& format, const FormatContext& context);

Status CheckOwnSchema(const ProtobufFormat& format);

}  // namespace weir::protobuf

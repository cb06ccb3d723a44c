// `fuzzer --target=NAME`, with libFuzzer's own flags, runs one target. `fuzzer --list` names them.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <span>
#include <string>
#include <string_view>

#include "mutate_text.h"
#include "sandbox.h"
#include "targets.h"
#include "weir/base/repeatable.h"

namespace weir::fuzz {
namespace {

enum class Form : std::uint8_t { kBytes, kText };

struct Target {
  std::string_view name;
  void (*run)(Input);
  Form form = Form::kText;
};

/// tools/fuzz has the seeds of each.
constexpr auto kTargets = std::to_array<Target>({
    {"json", FuzzJson},
    {"avro", FuzzAvro, Form::kBytes},
    {"protobuf", FuzzProtobuf, Form::kBytes},
    {"csv", FuzzCsv},
    {"from_json", FuzzFromJson},
    {"avro_schema", FuzzAvroSchema},
    {"proto_schema", FuzzProtoSchema},
    {"json_schema", FuzzJsonSchema},
    {"sampler", FuzzSampler},
    {"values", FuzzValues},
    {"settings", FuzzSettings},
    {"arguments", FuzzArguments},
    {"document", FuzzDocument},
    {"hocon", FuzzHocon},
    {"sql", FuzzSql},
    {"contract", FuzzJobFile},
    {"pipeline", FuzzJobFile},
    {"seatunnel", FuzzJobFile},
    {"streamt", FuzzStreamt},
    {"cutters", FuzzCutters},
    {"positions", FuzzPositions},
    {"letters", FuzzLetters},
    {"table_metadata", FuzzTableMetadata},
    {"manifest", FuzzManifest},
    {"fluss_batch", FuzzFlussBatch, Form::kBytes},
    {"fluss_frames", FuzzFlussFrames, Form::kBytes},
    {"fluss_reply", FuzzFlussReply, Form::kBytes},
    {"fluss_table", FuzzFlussTable},
    {"gateway", FuzzGateway},
    {"registry", FuzzRegistry},
    {"catalog", FuzzCatalog},
});

const Target* chosen = nullptr;

/// libFuzzer passes over the arguments that begin with two dashes.
const Target& Choose(std::span<char*> arguments) {
  const auto is_given = [&](std::string_view flag) {
    return std::ranges::contains(arguments, flag);
  };
  for (const Target& target : kTargets) {
    if (is_given(fmt::format("--target={}", target.name))) return target;
  }
  if (!is_given("--list")) fmt::println("Give --target=NAME, with one of:");
  for (const Target& target : kTargets) fmt::println("{}", target.name);
  std::exit(is_given("--list") ? 0 : 2);
}

}  // namespace
}  // namespace weir::fuzz

// NOLINTBEGIN(readability-identifier-naming): libFuzzer chooses these names.
extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t room);

extern "C" int LLVMFuzzerInitialize(int* count, char*** arguments) {
  weir::fuzz::chosen = &weir::fuzz::Choose(std::span(*arguments, *count));
  weir::fuzz::EnterSandbox();
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size == 0) return 0;
  const weir::Repeatable with_no_pauses(1);
  weir::fuzz::chosen->run({data[0], {reinterpret_cast<const char*>(data) + 1, size - 1}});
  return 0;
}

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t room, unsigned seed) {
  if (weir::fuzz::chosen->form == weir::fuzz::Form::kBytes || size < 2 || seed % 3 == 0) {
    return LLVMFuzzerMutate(data, size, room);
  }
  char* const text = reinterpret_cast<char*>(data) + 1;
  return 1 + weir::fuzz::MutateText({text, size - 1}, seed).copy(text, room - 1);
}
// NOLINTEND(readability-identifier-naming)

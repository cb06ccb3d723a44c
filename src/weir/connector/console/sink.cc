#include "weir/connector/console/sink.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "weir/base/inert.h"
#include "weir/base/text.h"
#include "weir/columnar/change_sign.h"
#include "weir/connector/console/print.h"
#include "weir/connector/console/row_log.h"
#include "weir/connector/lines.h"
#include "weir/connector/spool.h"
#include "weir/connector/state_file.h"
#include "weir/format/debezium/encoder.h"
#include "weir/model/format_traits.h"
#include "weir/storage/local.h"

namespace weir {
namespace {

Result<MessageEncoder> MakeLineEncoder(const SinkSpec& spec) {
  return MessageEncoder::Make(spec.format, spec.envelope, {}, spec.fields, spec.primary_key);
}

std::optional<ConsoleSinkSpec::RowLog> RowLogOf(const SinkSpec& spec) {
  const auto* console = std::get_if<ConsoleSinkSpec>(&spec.connector);
  return console == nullptr ? std::nullopt : console->row_log;
}

class LineWriter final : public Writer {
 public:
  LineWriter(const SinkSpec& spec, MessageEncoder encoder, bool terminal, std::int64_t buffer_bytes)
      : format_(spec.format),
        enveloped_(spec.envelope != Envelope::kNone),
        encoder_(std::move(encoder)),
        terminal_(terminal),
        buffer_bytes_(buffer_bytes) {}

  Status Write(const arrow::RecordBatch& batch, std::span<const ChangeKind> changes) override {
    return encoder_.Encode(batch, changes, [&](std::string_view message, std::int64_t row) {
      const bool prefixed = !changes.empty() && !enveloped_;
      return Add(prefixed ? SignOf(changes[row]) : "", message);
    });
  }

  Result<std::unique_ptr<Staged>> Seal() override { return std::move(lines_); }

 private:
  Status Add(std::string_view sign, std::string_view message) {
    line_ = sign;
    if (!sign.empty()) line_ += ' ';
    if (terminal_) {
      line_ += InertLine(message);
    } else {
      WEIR_TRY(AppendAsLine(format_, message, line_));
    }
    line_ += '\n';
    if (!lines_) lines_ = std::make_unique<Spool>(buffer_bytes_);
    return lines_->Append(line_);
  }

  Format format_;
  bool enveloped_;
  MessageEncoder encoder_;
  bool terminal_;
  std::int64_t buffer_bytes_;
  std::string line_;
  std::unique_ptr<Spool> lines_;
};

class ConsoleSink final : public Sink {
 public:
  ConsoleSink(const Pipeline& pipeline, int descriptor)
      : spec_(pipeline.sink),
        row_log_(RowLogOf(pipeline.sink)),
        state_(pipeline.settings.state_folder,
               fmt::format("console-{}.json", StateFile::Hash(pipeline.id)), pipeline.id),
        descriptor_(descriptor) {}

  [[nodiscard]] std::string Describe() const override { return "standard output"; }

  [[nodiscard]] std::string Guarantee() const override {
    if (state_.path().empty()) return "each run prints all that it reads, and keeps no positions";
    return "at least once: rows are printed before their positions are stored in " +
           Printable(state_.path());
  }

  [[nodiscard]] bool keeps_order() const override { return true; }

  Result<TargetOutlook> Inspect() override {
    if (!row_log_) WEIR_TRY(MakeLineEncoder(spec_));
    return TargetOutlook{.exists = true};
  }

  Result<Schema> Prepare() override {
    WEIR_TRY(state_.Prepare());
    if (row_log_) return spec_.fields;
    WEIR_ASSIGN(const MessageEncoder encoder, MakeLineEncoder(spec_));
    return encoder.stored_schema();
  }

  Result<StoredProgress> Recover() override { return state_.Recover(); }

  Result<TargetSurvey> Survey() override { return state_.Survey(); }

  [[nodiscard]] RowScreen screen() const override {
    return MakeLineScreen(spec_.format, spec_.fields);
  }

  Result<std::unique_ptr<Writer>> NewWriter(std::int64_t buffer_bytes) override {
    if (row_log_)
      return console::MakeRowLogWriter(*row_log_, spec_.fields, writers_++, descriptor_);
    WEIR_ASSIGN(MessageEncoder encoder, MakeLineEncoder(spec_));
    return std::make_unique<LineWriter>(spec_, std::move(encoder), isatty(descriptor_) == 1,
                                        buffer_bytes);
  }

  Status Publish(Commit& commit) override {
    return state_.Publish(commit, [&] { return PrintRows(commit); });
  }

  Result<std::unique_ptr<Scan>> OpenScan() override {
    return Fail(ErrorKind::kInvalid, "not-supported",
                "the console sink keeps no rows, so `weir show` has nothing to read",
                "`weir run` prints them", spec_.location);
  }

 private:
  [[nodiscard]] Status PrintRows(const Commit& commit) const {
    std::string pending;
    for (const std::unique_ptr<Staged>& staged : commit.staged) {
      if (!staged || row_log_) continue;
      WEIR_TRY(dynamic_cast<const Spool&>(*staged).ForEach([&](std::string_view line) {
        pending += line;
        if (std::ssize(pending) < console::kPrintedAtOnce) return Status();
        return console::PrintLines(descriptor_, std::exchange(pending, {}));
      }));
    }
    WEIR_TRY(console::PrintLines(descriptor_, pending));
    // Only a file can be synced, and the others say so with EINVAL.
    if (fsync(descriptor_) < 0 && errno != EINVAL) return FileError("sync", Describe(), errno);
    return {};
  }

  SinkSpec spec_;
  std::optional<ConsoleSinkSpec::RowLog> row_log_;
  StateFile state_;
  int descriptor_;
  int writers_ = 0;
};

}  // namespace

Result<std::unique_ptr<Sink>> MakeConsoleSink(const Pipeline& pipeline, int descriptor) {
  if (!RowLogOf(pipeline.sink) && !IsText(pipeline.sink.format)) {
    return Fail(ErrorKind::kInvalid, "not-supported",
                fmt::format("the console sink prints text, and {} is binary",
                            DescribeFormat(pipeline.sink.format)),
                "use json, csv or rawString, or a file sink", pipeline.sink.location);
  }
  return std::make_unique<ConsoleSink>(pipeline, descriptor);
}

}  // namespace weir

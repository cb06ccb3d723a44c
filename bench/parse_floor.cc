// `parse_floor FILE` prints the CPU-seconds that simdjson takes to parse each line of a file that
// is already in memory. It makes nothing of the values.

#include <fmt/format.h>
#include <simdjson.h>

#include <ctime>
#include <string_view>

int main(int argc, char** argv) {
  simdjson::padded_string file;
  if (argc != 2 || simdjson::padded_string::load(argv[1]).get(file) != simdjson::SUCCESS) return 2;
  simdjson::dom::parser parser;
  const std::clock_t start = std::clock();
  for (std::string_view rest = file; !rest.empty();) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    const auto parsed = parser.parse(line.data(), line.size(), /*realloc_if_needed=*/false);
    if (parsed.error() != simdjson::SUCCESS) return 1;
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
  }
  fmt::println("{}", static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
  return 0;
}

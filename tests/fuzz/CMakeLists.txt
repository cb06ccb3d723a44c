# Every preset knows the source, so that the linters do. Only `fuzz` can link it.
add_library(decoder_fuzzer OBJECT EXCLUDE_FROM_ALL decoder_fuzzer.cc)
target_link_libraries(decoder_fuzzer PUBLIC weir_format)

add_custom_target(fuzzers)
foreach(format json avro protobuf csv)
  add_executable(${format}_fuzzer EXCLUDE_FROM_ALL)
  target_link_libraries(${format}_fuzzer PRIVATE decoder_fuzzer)
  target_link_options(${format}_fuzzer PRIVATE -fsanitize=fuzzer)
  add_dependencies(fuzzers ${format}_fuzzer)
endforeach()

add_executable(hocon_fuzzer EXCLUDE_FROM_ALL hocon_fuzzer.cc)
target_link_libraries(hocon_fuzzer PRIVATE weir_document)
target_link_options(hocon_fuzzer PRIVATE -fsanitize=fuzzer)
add_dependencies(fuzzers hocon_fuzzer)

add_executable(sql_fuzzer EXCLUDE_FROM_ALL sql_fuzzer.cc)
target_link_libraries(sql_fuzzer PRIVATE weir_dialect)
target_link_options(sql_fuzzer PRIVATE -fsanitize=fuzzer)
add_dependencies(fuzzers sql_fuzzer)

add_library(log_batch_fuzzer OBJECT EXCLUDE_FROM_ALL fluss_fuzzer.cc)
target_link_libraries(log_batch_fuzzer PUBLIC weir_fluss)
add_executable(fluss_fuzzer EXCLUDE_FROM_ALL)
target_link_libraries(fluss_fuzzer PRIVATE log_batch_fuzzer)
target_link_options(fluss_fuzzer PRIVATE -fsanitize=fuzzer)
add_dependencies(fuzzers fluss_fuzzer)

file(READ samples/sample.avsc avro)
file(READ samples/sample.proto proto)
file(READ samples/metadata.json metadata)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS
  samples/sample.avsc samples/sample.proto samples/metadata.json)
configure_file(samples.h.in samples.h @ONLY)

# Every preset knows the sources, so that the linters do. Only `fuzz` can link them.
file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_library(fuzz_targets OBJECT EXCLUDE_FROM_ALL ${sources})
target_include_directories(fuzz_targets PRIVATE
  ${CMAKE_CURRENT_BINARY_DIR} ${PROJECT_SOURCE_DIR}/tests/unit)
target_link_libraries(fuzz_targets PUBLIC weir_cli)
target_compile_options(fuzz_targets PRIVATE ${WEIR_WARNINGS})
target_precompile_headers(fuzz_targets REUSE_FROM standard_headers)

add_executable(fuzzer EXCLUDE_FROM_ALL)
target_link_libraries(fuzzer PRIVATE fuzz_targets)
target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
add_custom_target(fuzzers DEPENDS fuzzer)

# Sends the calls of a function to its stand-in in sandbox.cc. If the function's signature changes,
# the link fails until `symbol` does too.
function(replace_function macro symbol)
  set_property(SOURCE sandbox.cc APPEND PROPERTY COMPILE_DEFINITIONS ${macro}="${symbol}")
  target_link_options(fuzzer PRIVATE LINKER:--wrap=${symbol},--require-defined=${symbol})
endfunction()

replace_function(WEIR_SEND _ZN4weir10HttpClient4SendERKNS_11HttpRequestE)
replace_function(WEIR_SOCKET_CONNECT _ZN4weir5fluss6Socket7ConnectB5cxx11Ev)
replace_function(WEIR_SOCKET_SEND
  _ZNK4weir5fluss6Socket4SendB5cxx11ESt17basic_string_viewIcSt11char_traitsIcEES5_)
replace_function(WEIR_SOCKET_RECEIVE
  _ZNK4weir5fluss6Socket7ReceiveB5cxx11ESt4spanIcLm18446744073709551615EE)
replace_function(WEIR_READ_TEXT_FILE
  _ZN4weir12ReadTextFileERKNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE)
replace_function(WEIR_REGISTER_SECRET
  _ZN4weir14RegisterSecretESt17basic_string_viewIcSt11char_traitsIcEE)

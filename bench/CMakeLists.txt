add_executable(parse_floor EXCLUDE_FROM_ALL parse_floor.cc)
target_link_libraries(parse_floor PRIVATE fmt::fmt simdjson::simdjson)
target_compile_options(parse_floor PRIVATE ${WEIR_WARNINGS})

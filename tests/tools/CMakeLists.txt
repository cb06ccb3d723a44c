# Programs that show the end-to-end tests what `weir` itself never prints.
foreach(tool hocon_to_json json_schema_cases)
  add_executable(${tool} EXCLUDE_FROM_ALL ${tool}.cc)
  target_link_libraries(${tool} PRIVATE weir_document)
  add_dependencies(unit_tests ${tool})
endforeach()

weir_library(base HEADERS standard USES fmt::fmt cpr::cpr Threads::Threads PkgConfig::xxhash)
weir_library(document HEADERS standard USES weir_base PkgConfig::fyaml PkgConfig::pcre2)
weir_library(model HEADERS standard USES weir_base nlohmann_json::nlohmann_json)
weir_library(dialect HEADERS standard USES weir_document weir_model)
weir_library(plan HEADERS standard USES weir_model)
weir_library(export HEADERS standard USES weir_document weir_plan OpenSSL::Crypto)
include(${PROJECT_SOURCE_DIR}/cmake/schemas.cmake)
weir_library(registry HEADERS standard USES weir_base nlohmann_json::nlohmann_json)
weir_library(storage HEADERS arrow
  USES weir_base Arrow::arrow_shared ${AWS_S3} ${AWS_CORE} ${AWS_CRT})
weir_library(columnar HEADERS arrow USES weir_plan Arrow::arrow_shared)
weir_library(format HEADERS arrow
  USES weir_columnar weir_registry Parquet::parquet_shared protobuf::libprotobuf simdjson::simdjson
  ZLIB::ZLIB)
weir_library(iceberg HEADERS arrow USES weir_format weir_storage)
weir_library(fluss HEADERS arrow USES weir_format weir_storage ${CRC32C} ${LZ4} ${ZSTD})
weir_library(connector HEADERS arrow
  USES weir_iceberg weir_fluss PkgConfig::rdkafka $<LINK_ONLY:weir_document>)
weir_library(runtime HEADERS arrow USES weir_connector)
weir_library(infer HEADERS standard USES weir_document weir_format)
weir_library(deploy HEADERS standard USES weir_export weir_runtime)
weir_library(cli HEADERS standard USES weir_deploy weir_dialect weir_infer CLI11::CLI11)
target_compile_definitions(weir_cli PRIVATE WEIR_VERSION="${PROJECT_VERSION}")

add_executable(weir main.cc)
target_link_libraries(weir PRIVATE weir_cli)
target_compile_options(weir PRIVATE ${WEIR_WARNINGS})
# tools/package puts the libraries there.
set_target_properties(weir PROPERTIES INSTALL_RPATH "$ORIGIN/../lib/weir")
install(TARGETS weir DESTINATION bin)

# Most of a short command's time goes to the loader, which seeks each of 45,000 symbols in one
# library after another. So those that define the most come first, and Abseil's 78 come last.
set(sought_first
  -lstdc++ -lpthread LINKER:-lc $<TARGET_LINKER_FILE:Arrow::arrow_shared> ${AWS_CORE} ${AWS_S3})
# Arrow brings most of these, and another build of it may not.
foreach(name protobuf orc crypto parquet google_cloud_cpp_storage aws-c-common
    google_cloud_cpp_common xml2 thrift opentelemetry_proto aws-crt-cpp
    google_cloud_cpp_rest_internal krb5 aws-c-io opentelemetry_metrics aws-c-http aws-c-mqtt)
  file(GLOB versions $ENV{CONDA_PREFIX}/lib/lib${name}.so*)
  list(SUBLIST versions 0 1 library)
  list(APPEND sought_first ${library})
endforeach()
target_link_options(weir PRIVATE
  "$<$<CONFIG:Release>:LINKER:--no-as-needed;${sought_first};LINKER:--as-needed>")

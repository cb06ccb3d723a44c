find_package(Arrow REQUIRED)
find_package(Parquet REQUIRED)
find_package(CLI11 REQUIRED)
find_package(cpr REQUIRED)
find_package(fmt REQUIRED)
find_package(GTest REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(protobuf CONFIG REQUIRED)
find_package(simdjson REQUIRED)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)

find_package(PkgConfig REQUIRED)
pkg_check_modules(fyaml REQUIRED IMPORTED_TARGET libfyaml)
# Its -pthread would make the precompiled headers unusable.
set_property(TARGET PkgConfig::fyaml PROPERTY INTERFACE_COMPILE_OPTIONS "")
pkg_check_modules(pcre2 REQUIRED IMPORTED_TARGET libpcre2-8)
pkg_check_modules(rdkafka REQUIRED IMPORTED_TARGET rdkafka)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)

# The SDK that Arrow brings. Its CMake package adds flags that the precompiled headers lack.
find_library(AWS_CORE aws-cpp-sdk-core REQUIRED)
find_library(AWS_S3 aws-cpp-sdk-s3 REQUIRED)
find_library(AWS_CRT aws-crt-cpp REQUIRED)

# Arrow brings these too.
find_library(CRC32C crc32c REQUIRED)
find_library(LZ4 lz4 REQUIRED)
find_library(ZSTD zstd REQUIRED)

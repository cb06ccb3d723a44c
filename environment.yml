# Everything that building weir needs. What only tests need is in tests/environment.yml.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - gxx_linux-64=14.4.0
  - sysroot_linux-64=2.28
  - cmake=4.4.4
  - ninja=1.13.2
  - ccache=4.14
  - mold=2.40.4
  - pkg-config=0.29.2
  # Fetches the package that holds the official FLUID schemas.
  - python=3.12
  - pip
  - libarrow=25.0.0
  - libparquet=25.0.0
  - librdkafka=2.14.1
  - simdjson=4.6.11
  - libprotobuf=7.35.1
  - libfyaml=0.9.6
  - pcre2=10.47
  - nlohmann_json=3.12.0
  - cli11=2.7.2
  - fmt=12.2.0
  - cpr=1.14.2
  - cpp-httplib=0.43.2
  - xxhash=0.8.3
  - zlib=1.3.2
  # Arrow brings these, and weir also calls them itself.
  - aws-sdk-cpp=1.11.833
  - libcrc32c=1.1.2
  - lz4-c=1.10.0
  - openssl=3.6.5
  - zstd=1.5.7
  - gtest=1.17.0

# What only tests, linters and the benchmark need. The build's environment is ../environment.yml.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - pip
  - openjdk=17.0.18
  - maven=3.9.16
  - seaweedfs=4.18
  - openssl=3
  # From version 21, clang-tidy passes over system headers, which is several times faster.
  - clang-tools=22.1.0
  # Holds the compiler's own headers, which clang-tidy needs.
  - clang-22=22.1.0
  - ruff=0.16.9
  - pytest=9.1.1
  - pip:
      - backports.zstd==1.9.0
      - confluent-kafka[avro,json,protobuf,schemaregistry]==2.16.2
      - cramjam==2.15.0
      - duckdb==2.0.1
      - fastavro==1.14.0
      - grpcio-tools==1.86.0
      - jsonschema==4.26.0
      - mypy==2.3.0
      - prometheus-client==0.27.0
      - protobuf==7.37.1
      - pyarrow==27.0.0
      - pyiceberg==0.12.0
      - pytest-xdist==3.9.0
      - PyYAML==6.0.5
      - types-PyYAML==6.0.12.20261223

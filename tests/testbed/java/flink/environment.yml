# The lib folder of Flink's own distribution.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - apache-flink-libraries=2.1.0

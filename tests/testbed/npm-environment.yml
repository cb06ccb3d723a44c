# npm, for packages.py on a machine that has none.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - nodejs=22.22.3

# FLUID's reference implementation, which `weir validate` is measured against.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - pip
  - pip:
      - data-product-forge==0.23.0

# Readers of an ODCS export, apart from the other tools because of their many dependencies.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - pip
  - pip:
      - datacontract-cli==1.2.8
      - ruamel.yaml==0.19.1

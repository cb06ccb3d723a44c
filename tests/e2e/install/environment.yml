# The shells that completions are tried in.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - bash=5
  - fish=4
  - zsh=5

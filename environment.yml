# From the checkout: conda env create -f environment.yml && conda activate polylab
# conda-forge has Python 3.15 but not yet NumPy or pandas for it, so the libraries come from pip.
name: polylab
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.15
  - pip
  - pip:
      - --editable .

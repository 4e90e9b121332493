# micromamba create -f environment.yml && micromamba run -n museviz museviz serve
name: museviz
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11,<3.14
  - numpy>=2.0,<3
  - scipy>=1.13,<2
  - pandas>=2.2,<4
  # We lean on its insides, so a new minor version is tried first.
  - numba>=0.61,<0.69
  - panel>=1.9,<1.10
  - param>=2.2,<3
  - holoviews>=1.23,<2
  - bokeh>=3.9,<3.10
  - jinja2>=3.1,<4
  - platformdirs>=4,<5
  - requests>=2.31,<3
  - urllib3>=2.6.3,<3
  - typer>=0.16,<1
  - rich>=13
  - joblib>=1.4,<2
  - cloudpickle>=3
  - cachetools>=5.3
  - orjson>=3.9,<4
  - charset-normalizer>=3.4,<4
  - jupyterlab>=4.2,<5
  - jupyter_bokeh>=4.0.5,<5
  - pyarrow>=16
  - matplotlib-base>=3.9,<4
  - openpyxl>=3.1,<4
  - pip
  - pip:
      - panel-material-ui>=0.16,<0.17
      - latex2mathml>=3.77,<4
      - -e .

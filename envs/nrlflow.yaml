channels:
  - conda-forge
dependencies:
  - python>=3.11,<3.14
  - gensim>=4.4
  - jinja2>=3.1
  - matplotlib-base>=3.9
  - networkx>=3.4
  - numba>=0.61
  - numpy>=2.2
  - pandas>=2.2
  - platformdirs>=4
  - pooch>=1.8
  - psutil>=6
  - pydantic>=2.9
  - pyyaml>=6
  - scikit-learn>=1.6
  - scipy>=1.15
  - threadpoolctl>=3.5

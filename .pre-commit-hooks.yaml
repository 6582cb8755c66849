- id: warplint
  name: warplint
  description: Finds pitfalls in GPU code, in CUDA, HIP or Python, and in the scripts that build and profile it.
  language: golang
  entry: warplint check --honor-excludes
  files: '\.(cu|cuh|hip|py|ipynb|c|cc|cpp|cxx|h|hh|hpp|sh|bash|sbatch|slurm|bat|cmd|ps1|mk|cmake)$|(^|/)(Makefile|CMakeLists\.txt|Dockerfile[^/]*)$'
  require_serial: true # warplint uses several cores itself

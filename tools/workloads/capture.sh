#!/usr/bin/env bash
# Captures the profiles that expected.tsv lists, into the current folder. It needs a GPU, nvcc, nsys, ncu and PyTorch.
set -u
here=$(dirname "$0")
nvcc -O2 -arch=native -o solver "$here/solver.cu" -ldl
nvcc -O2 -arch=native -lineinfo -o kernels "$here/kernels.cu"
for profile in $(tail -n +2 "$here/expected.tsv" | cut -f 1); do
  mode=${profile%%.*}
  trace=(nsys profile --trace=cuda,nvtx --sample=none --cpuctxsw=none --export=sqlite -o "$mode")
  case $profile in
    *.gz) python3 "$here/train.py" "$mode" "$profile" ;;
    loader.sqlite | healthy-encoder.sqlite) "${trace[@]}" python3 "$here/train.py" "$mode" ;;
    *.sqlite) "${trace[@]}" ./solver "$mode" ;;
    *.ncu-rep) ncu --set full --clock-control none -o "$mode" ./kernels "$mode" ;;
  esac
done

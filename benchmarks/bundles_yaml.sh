#!/bin/sh
# Writes the data YAML of the half of the bundles that is trained on. The others are left to score.
# usage: sh benchmarks/bundles_yaml.sh BUNDLES_FOLDER OUTPUT_FOLDER
set -eu
photos="$(cd "$1" && pwd)/images/val"
mkdir -p "$2"
for photo in "$photos"/*; do
  if grep -qxF "${photo##*/}" benchmarks/bundles-train.txt; then echo "$photo" >&3; else echo "$photo" >&4; fi
done 3>"$2/bundles-train.txt" 4>"$2/bundles-val.txt"
printf 'train: bundles-train.txt\nval: bundles-val.txt\nnames: [insulator, defect, broken, flashover]\n' >"$2/bundles.yaml"

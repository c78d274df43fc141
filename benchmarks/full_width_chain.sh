#!/bin/sh
# The figures that need a GPU: YOLOv5s-KE, and the light model before and after pruning, on CPLID's unseen split.
# usage: sh benchmarks/full_width_chain.sh [CPLID_FOLDER [OPTIONS FOR EACH STAGE, such as --time 90s]]
set -eu
data="${1:-data/cplid.yaml}"
[ $# -eq 0 ] || shift
runs=runs/full-width
set -- --data "$data" --project $runs --exist-ok --batch 32 --val-period 10 "$@"

python train.py --name ke --cfg yolov5s-ke --epochs 150 "$@"
python train.py --name light --cfg yolov5s-ke-light --epochs 150 "$@"
python train.py --name sparse --weights $runs/light/weights/last.safetensors --sparsity --epochs 75 "$@"
python prune.py --name pruned --weights $runs/sparse/weights/last.safetensors --ratio 0.45 --epochs 75 "$@"

#!/bin/sh
# Makes the shipped model: train, train sparsely, prune and fine-tune, under one falling learning rate.
# usage: sh benchmarks/train_insulators.sh CPLID_FOLDER IDD_FOLDER [TIMES_AS_LONG [MODEL [SHARE_TO_PRUNE]]]
# As it stands it takes two hours on 2 CPU cores. With a GPU, try: ... 8 yolov5s-ke 0.5
set -eu
long="${3:-1}" model="${4:-yolov5n-ke-relu}" ratio="${5:-0.2}" runs=runs/insulators
set -- --data "$1" "$2" --split unseen --hyp insulators --project $runs --exist-ok --noval --cache ram

# Small windows first, since they teach damage at the least cost; whole strings need the large ones.
python train.py "$@" --name base --cfg "$model" --img 416 --epochs $((73 * long)) --batch 16 --seed 0 \
  --set crop=256 lr0=0.005 lrf=0.48
python train.py "$@" --name sparse --weights $runs/base/weights/last.safetensors --sparsity 0.0003 --noautoanchor \
  --epochs $((20 * long)) --batch 12 --seed 3 --set crop=320 lr0=0.0022 lrf=0.45 warmup_epochs=0.2
python prune.py "$@" --name pruned --weights $runs/sparse/weights/last.safetensors --ratio "$ratio" \
  --epochs $((14 * long)) --batch 8 --seed 4 --set crop=384 lr0=0.001 warmup_epochs=0.2 close_ups=0.5 mosaic=0.65
python export.py --weights $runs/pruned/weights/pruned.safetensors --include safetensors --half --project $runs \
  --name half --exist-ok
echo "To ship it, copy $runs/half/pruned.safetensors to models/insulators.safetensors"

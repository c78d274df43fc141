#!/bin/sh
# Makes the edge model: prune `insulators` to a measured speed, then let it learn from its parent on ever larger windows.
# usage: sh benchmarks/train_edge.sh CPLID_FOLDER IDD_FOLDER [TIMES_AS_LONG]
# As it stands it takes two hours on one CPU core. Start it on an idle machine, since the first step times the network.
set -eu
long="${3:-1}" runs=runs/edge
set -- --data "$1" "$2" --split unseen --hyp insulators --project $runs --exist-ok --noval --cache ram

python prune.py "$@" --name cut --weights insulators --speedup 1.4 --epochs 0
weights=$runs/cut/weights/pruned.safetensors
while read -r seed epochs batch changes; do
  python train.py "$@" --name "$seed" --weights "$weights" --teacher insulators --epochs $((epochs * long)) \
    --batch "$batch" --seed "$seed" --set warmup_epochs=0.2 $changes </dev/null
  weights=$runs/$seed/weights/last.safetensors
done <<STAGES
5 8 16 crop=256 lr0=0.003 lrf=0.5
6 33 16 crop=256 lr0=0.003 lrf=0.6
7 19 12 crop=320 lr0=0.0018 lrf=0.45
8 9 8 crop=384 lr0=0.0008 close_ups=0.5 mosaic=0.65
STAGES
python export.py --weights "$weights" --include safetensors --half --project $runs --name half --exist-ok
echo "To ship it, copy $runs/half/last.safetensors to models/insulators-edge.safetensors"

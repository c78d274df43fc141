#!/bin/sh
# Makes the edge model: prune the detector of `insulators`, and let it learn from its parent. The reader stays whole.
# usage: sh benchmarks/train_edge.sh DATA_FOLDER [TIMES_AS_LONG]
# As it stands it takes under three hours on one CPU core. Start it on an idle machine: the first step times the network.
set -eu
data="$1" long="${2:-1}" runs=runs/edge
set -- --split unseen --project $runs --exist-ok --noval --cache ram --data "$data/cplid" "$data/idd"

python prune.py "$@" --hyp insulators --name cut --weights insulators --speedup 1.4 --epochs 0
weights=$runs/cut/weights/pruned.safetensors
while read -r seed epochs batch changes; do
  python train.py "$@" --hyp insulators --name "$seed" --weights "$weights" --network detector --teacher insulators \
    --epochs $((epochs * long)) --batch "$batch" --seed "$seed" --set warmup_epochs=0.2 $changes </dev/null
  weights=$runs/$seed/weights/last.safetensors
done <<STAGES
5 8 16 crop=256 lr0=0.003 lrf=0.5
6 33 16 crop=256 lr0=0.003 lrf=0.6
7 19 12 crop=320 lr0=0.0018 lrf=0.45
8 9 8 crop=384 lr0=0.0008 close_ups=0.5 mosaic=0.65
11 14 12 crop=352 lr0=0.002 close_ups=0.3 anywhere=0.12 rendered=0.6
STAGES

# A second cut makes room for the whole reader in 3 MB.
python prune.py "$@" --hyp insulators --name small --weights "$weights" --teacher insulators --ratio 0.2 \
  --epochs $((4 * long)) --batch 12 --seed 12 \
  --set warmup_epochs=0.2 crop=352 lr0=0.0012 close_ups=0.3 anywhere=0.12 rendered=0.6
python export.py --weights $runs/small/weights/pruned.safetensors --include safetensors --half --project $runs \
  --name half --exist-ok
echo "To ship it, copy $runs/half/pruned.safetensors to models/insulators-edge.safetensors"

#!/bin/sh
# Makes the shipped model: its detector by the papers' chain, then its reader.
# usage: sh benchmarks/train_insulators.sh DATA_FOLDER [TIMES_AS_LONG [MODEL [SHARE_TO_PRUNE]]]
# DATA_FOLDER holds cplid, idd, idd-large and bundles. The reader's first layers are fetched from Hugging Face.
# As it stands it takes under four hours on a CPU. With a GPU, try: ... 8 yolov5s-ke 0.5
set -eu
data="$1" long="${2:-1}" model="${3:-yolov5n-ke-relu}" ratio="${4:-0.2}" runs=runs/insulators
last=weights/last.safetensors
set -- --split unseen --project $runs --exist-ok --noval --cache ram

detector() {
  verb=$1 && shift
  python "$verb.py" "$@" --data "$data/cplid" "$data/idd" --hyp insulators
}
# Small windows first, since they teach damage at the least cost; whole strings need the large ones.
detector train "$@" --name base --cfg "$model" --img 416 --epochs $((73 * long)) --batch 16 --seed 0 \
  --set crop=256 lr0=0.005 lrf=0.48
detector train "$@" --name sparse --weights $runs/base/$last --sparsity 0.0003 --noautoanchor \
  --epochs $((20 * long)) --batch 12 --seed 3 --set crop=320 lr0=0.0022 lrf=0.45 warmup_epochs=0.2
detector prune "$@" --name pruned --weights $runs/sparse/$last --ratio "$ratio" \
  --epochs $((14 * long)) --batch 8 --seed 4 --set crop=384 lr0=0.001 warmup_epochs=0.2 close_ups=0.5 mosaic=0.65
detector train "$@" --name finder --weights $runs/pruned/weights/pruned.safetensors --noautoanchor \
  --epochs $((32 * long)) --batch 12 --seed 10 \
  --set crop=352 lr0=0.002 warmup_epochs=0.3 close_ups=0.3 anywhere=0.12 rendered=0.6

# The first reader sees rendered strings alone. Each later one also sees the real strings that the one before has read.
python train.py "$@" --name rendered --data "$data/cplid" "$data/idd" --weights $runs/finder/$last \
  --cfg reader-resnet18 --backbone timm/resnet18.a1_in1k --epochs $((10 * long)) --set close_ups=0.1 anywhere=0.3
sh benchmarks/bundles_yaml.sh "$data/bundles" $runs
set -- "$@" --data "$data/cplid" "$data/idd" "$data/idd-large" $runs/bundles.yaml --network reader --hyp reader
python train.py "$@" --name real --weights $runs/rendered/$last --epochs $((8 * long)) --seed 1
python train.py "$@" --name reader --weights $runs/real/$last --epochs $((54 * long)) --seed 2 --set lr0=0.005

python export.py --weights $runs/reader/$last --include safetensors --half --project $runs --name half --exist-ok
echo "To ship it, copy $runs/half/last.safetensors to models/insulators.safetensors"

# Each step of the chain trains further, so a pruned row's fair match is "pruned 0%", not its parent.
title: "Paper A: the light chain"
seeds: 1
width: 0.25
options:
  split: unseen
  imgsz: 256
  epochs: 24
  batch_size: 16
  set: {crop: 192, close_ups: 0.5, anywhere: 0.1, lr0: 0.006, obj: 3, cls: 2, warmup_epochs: 1, close_mosaic: 0, anchor_metric: euclidean}
rows:
  - name: YOLOv5s-KE
    train: {cfg: yolov5s-ke}
    reported: {map50: 92.3, fps: 53.8, megabytes: 36.8}
  - name: with G_CSP1
    train: {cfg: yolov5s-ke-ghost}
    reported: {map50: 92.0, fps: 66.3, megabytes: 28.6}
  - {name: sparse, from: with G_CSP1, budget: 0.5, train: {sparsity: 0.0005}}
  - {name: pruned 0%, from: sparse, budget: 0.25, prune: {ratio: 0}}
  - name: pruned 40%
    from: sparse
    budget: 0.25
    prune: {ratio: 0.4}
    reported: {map50: 91.4, fps: 81.5, megabytes: 17.2}
  - name: pruned 45%
    from: sparse
    budget: 0.25
    prune: {ratio: 0.45}
    reported: {map50: 91.4, fps: 83.7, megabytes: 15.7}
  - name: pruned 50%
    from: sparse
    budget: 0.25
    prune: {ratio: 0.5}
    reported: {map50: 91.1, fps: 84.9, megabytes: 14.3}
  - name: pruned 55%
    from: sparse
    budget: 0.25
    prune: {ratio: 0.55}
    reported: {map50: 91.0, fps: 86.1, megabytes: 12.9}
  - {name: pruned 45% by search, from: sparse, budget: 0.25, prune: {ratio: 0.45, method: search, candidates: 10}}
  - {name: with G_CSP1 and CARAFE, train: {cfg: yolov5s-ke-light}}
  - {name: "with CARAFE, sparse", from: with G_CSP1 and CARAFE, budget: 0.5, train: {sparsity: 0.0005}}
  - name: with CARAFE, pruned 45%
    from: with CARAFE, sparse
    budget: 0.25
    prune: {ratio: 0.45}
    reported: {map50: 91.1, fps: 94.3, megabytes: 9.6}

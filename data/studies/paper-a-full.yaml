# Full width, whole photos at 640 pixels, and the paper's own split. 42 epochs of it are 28,500 samples.
title: "Paper A at full size"
seeds: 1
width: 0
options:
  split: random
  imgsz: 640
  epochs: 42
  batch_size: 14
  set: {anchor_metric: euclidean}
rows:
  - name: YOLOv5s
    train: {cfg: yolov5s, iou_loss: ciou, noautoanchor: true}
    reported: {map50: 87.1, fps: 64.2, megabytes: 27.1}
  - name: YOLOv5s-KE
    train: {cfg: yolov5s-ke, iou_loss: eiou}
    reported: {map50: 92.3, fps: 53.8, megabytes: 36.8}
  - name: with G_CSP1 and CARAFE, sparse
    from: YOLOv5s-KE
    budget: 0.14
    train: {cfg: yolov5s-ke-light, sparsity: 0.0005}
  - name: pruned 45%
    from: with G_CSP1 and CARAFE, sparse
    prune: {ratio: 0.45, epochs: 0}
    reported: {map50: 91.1, fps: 94.3, megabytes: 9.6}

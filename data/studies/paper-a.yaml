# docs/papers.md explains the budget. Add --split random --seeds 1 for the paper's own split.
title: "Paper A: K-means++ anchors, ECA and EIoU"
seeds: 3
width: 0.25
options:
  split: unseen
  imgsz: 256
  epochs: 24
  batch_size: 16
  set: {crop: 192, close_ups: 0.5, anywhere: 0.1, lr0: 0.006, obj: 3, cls: 2, warmup_epochs: 1, close_mosaic: 0}
rows:
  - name: YOLOv5s
    train: {cfg: yolov5s, iou_loss: ciou, noautoanchor: true}
    reported: {map50: 87.1, fps: 64.2, megabytes: 27.1}
  - name: with K-means++ anchors
    train: {cfg: yolov5s, iou_loss: ciou, set: {anchor_metric: euclidean}}
    reported: {map50: 89.6}
  - name: with ECA
    train: {cfg: yolov5s-ke, iou_loss: ciou, noautoanchor: true}
    reported: {map50: 90.4}
  - name: with EIoU
    train: {cfg: yolov5s, iou_loss: eiou, noautoanchor: true}
    reported: {map50: 89.3}
  - name: YOLOv5s-KE
    train: {cfg: yolov5s-ke, iou_loss: eiou, set: {anchor_metric: euclidean}}
    reported: {map50: 92.3, fps: 53.8, megabytes: 36.8}

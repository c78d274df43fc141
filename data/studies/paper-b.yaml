# The split has half as many training photos, so twice the epochs make the other studies' budget.
title: "Paper B: CBAM, BiFPN and IoU anchors"
seeds: 1
width: 0.25
options:
  split: paper-b
  imgsz: 256
  epochs: 48
  batch_size: 16
  set: {crop: 192, close_ups: 0.5, anywhere: 0.1, obj: 3, cls: 2}
rows:
  - name: YOLOv5s, SGD
    train: {cfg: yolov5s-5.0, hyp: paper-b, set: {anchor_metric: euclidean}}
    reported: {map50: 95.3, map: 85.4}
  - name: CBAM and BiFPN, SGD
    train: {cfg: yolov5s-cbam-bifpn, hyp: paper-b}
    reported: {map50: 97.2, map: 95.0}
  - name: YOLOv5s, Adam
    train: {cfg: yolov5s-5.0, hyp: paper-b, optimizer: Adam, set: {anchor_metric: euclidean}}
    reported: {map50: 94.7, map: 84.6}
  - name: CBAM and BiFPN, Adam
    train: {cfg: yolov5s-cbam-bifpn, hyp: paper-b, optimizer: Adam}
    reported: {map50: 96.9, map: 93.0}

# benchmarks/detector_speed.py times these at full width, with Faster R-CNN and SSD.
title: "Paper A: other detectors"
seeds: 1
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
    reported: {map50: 87.1, fps: 64.2}
  - name: YOLOv5s-KE
    train: {cfg: yolov5s-ke, iou_loss: eiou, set: {anchor_metric: euclidean}}
    reported: {map50: 92.3, fps: 53.8}
  - name: YOLOv3
    train: {cfg: yolov3, iou_loss: ciou, noautoanchor: true}
    reported: {map50: 83.1, fps: 36.0}
  - name: YOLOv3-tiny
    train: {cfg: yolov3-tiny, iou_loss: ciou, noautoanchor: true}
    reported: {map50: 82.3, fps: 67.4}
  - {name: Faster R-CNN, reported: {map50: 89.5, fps: 30.1}}
  - {name: SSD, reported: {map50: 83.0, fps: 40.5}}
  - {name: YOLOv4, reported: {map50: 85.5, fps: 54.6}}
  - {name: YOLOv4-tiny, reported: {map50: 84.4, fps: 79.6}}
  - {name: YOLOv7, reported: {map50: 90.2, fps: 70.3}}
  - {name: YOLOv7-tiny, reported: {map50: 87.2, fps: 88.5}}

title: "Recipes for YOLOv5s-KE at one budget"
seeds: 1
width: 0.25
options:
  split: unseen
  imgsz: 256
  epochs: 24
  batch_size: 16
  set: {crop: 192, close_ups: 0.5, anywhere: 0.1}
rows:
  - {name: Paper A's, train: {cfg: yolov5s-ke, hyp: paper-a}}
  - {name: Paper B's, train: {cfg: yolov5s-ke, hyp: paper-b}}
  - {name: The default, train: {cfg: yolov5s-ke}}
  - {name: The default with larger gains, train: {cfg: yolov5s-ke, set: {obj: 3, cls: 2}}}
  - name: The other studies'
    train:
      cfg: yolov5s-ke
      set: {lr0: 0.006, obj: 3, cls: 2, warmup_epochs: 1, close_mosaic: 0, anchor_metric: euclidean}
  - {name: The default on whole photos, train: {cfg: yolov5s-ke, set: {crop: 0, close_ups: 0, anywhere: 0}}}
  - name: The same with larger gains
    train: {cfg: yolov5s-ke, set: {crop: 0, close_ups: 0, anywhere: 0, obj: 3, cls: 2}}

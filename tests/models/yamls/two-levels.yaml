# Pools, padding and repeated bare units, as YOLOv3's YAMLs have them.
nc: 1
depth_multiple: 1.0
width_multiple: 0.25
anchors: [[10, 14, 23, 27], [81, 82, 135, 169]]
backbone:
  - [-1, 1, Conv, [64, 3, 2]]
  - [-1, 1, nn.MaxPool2d, [2, 2, 0]]
  - [-1, 1, Conv, [128, 3, 2]]
  - [-1, 2, Bottleneck, [128]]
  - [-1, 1, Conv, [256, 3, 2]]
  - [-1, 1, Conv, [512, 3, 2]]
  - [-1, 1, nn.ZeroPad2d, [[0, 1, 0, 1]]]
  - [-1, 1, nn.MaxPool2d, [2, 1, 0]]
head:
  - [-1, 1, Conv, [512, 3, 1]]
  - [-2, 1, Conv, [128, 1, 1]]
  - [-1, 1, nn.Upsample, [None, 2, nearest]]
  - [[-1, 4], 1, Concat, [1]]
  - [[-1, 8], 1, Detect, [nc, anchors]]

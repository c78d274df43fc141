# The blocks that forks add, with their arguments as forks write them.
nc: 2
depth_multiple: 0.33
width_multiple: 0.5
anchors: [[12, 12, 24, 24, 48, 48], [60, 60, 90, 90, 120, 120]]
backbone:
  - [-1, 1, Conv, [64, 3, 2]]
  - [-1, 1, Conv, [128, 3, 2]]
  - [-1, 1, SimAM, [1e-4]]
  - [-1, 1, Conv, [256, 3, 2]]
  - [-1, 3, BottleneckCSP, [256]]
  - [-1, 1, SE, [256, 8]]
  - [-1, 1, Conv, [512, 3, 2]]
  - [-1, 1, CoordAtt, [512]]
  - [-1, 3, C3TR, [256, false]]
  - [-1, 1, Conv, [512, 3]]
head:
  - [-1, 1, CARAFE, [3, 5]]
  - [[-1, 5], 1, Concat, [1]]
  - [-1, 3, C3, [256, false]]
  - [[12, 9], 1, Detect, [nc, anchors]]

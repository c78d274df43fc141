# A fourth level, a bare anchor count, quoted words, and YOLOv5's rarer blocks.
nc: 3
depth_multiple: 0.67
width_multiple: 0.25
activation: nn.LeakyReLU(0.1)
anchors: 3
backbone:
  [[-1, 1, Focus, [64, 3]],
   [-1, 1, GhostConv, [128, 3, 2]],
   [-1, 3, C3Ghost, [128]],
   [-1, 1, GhostBottleneck, [256, 3, 2]],
   [-1, 1, DWConv, [256, 3, 2]],
   [-1, 1, Conv, [512, 3, 2]],
   [-1, 1, DWConv, [1024, 3, 2]],
   [-1, 1, SPP, [512, [3, 5, 7]]],
  ]
head:
  [[-1, 1, nn.Upsample, [None, 2, 'nearest']],
   [[-1, 5], 1, Concat, [1]],
   [-1, 3, BottleneckCSP, [512, False]],
   [[3, 4, 10, 7], 1, Detect, [nc, anchors]],
  ]

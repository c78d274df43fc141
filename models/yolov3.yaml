# YOLOv3 (Redmon and Farhadi, 2018): Darknet-53 with a top-down neck, under this project's head and loss.
nc: 80  # training takes the data's classes instead
depth_multiple: 1.0
width_multiple: 1.0
activation: nn.LeakyReLU(0.1)
anchors:  # COCO's; training fits its own unless --noautoanchor is given
  - [10, 13, 16, 30, 33, 23]
  - [30, 61, 62, 45, 59, 119]
  - [116, 90, 156, 198, 373, 326]

backbone:  # [from, repeats, module, args]
  - [-1, 1, Conv, [32, 3, 1]]                   # 0
  - [-1, 1, Conv, [64, 3, 2]]                   # 1
  - [-1, 1, Bottleneck, [64]]                   # 2
  - [-1, 1, Conv, [128, 3, 2]]                  # 3
  - [-1, 2, Bottleneck, [128]]                  # 4 stride 4
  - [-1, 1, Conv, [256, 3, 2]]                  # 5
  - [-1, 8, Bottleneck, [256]]                  # 6 stride 8
  - [-1, 1, Conv, [512, 3, 2]]                  # 7
  - [-1, 8, Bottleneck, [512]]                  # 8 stride 16
  - [-1, 1, Conv, [1024, 3, 2]]                 # 9
  - [-1, 4, Bottleneck, [1024]]                 # 10 stride 32

head:
  - [-1, 2, Bottleneck, [1024, false]]          # 11
  - [-1, 1, Conv, [512, 1, 1]]                  # 12
  - [-1, 1, Conv, [1024, 3, 1]]                 # 13 large objects
  - [12, 1, Conv, [256, 1, 1]]                  # 14
  - [-1, 1, nn.Upsample, [None, 2, nearest]]    # 15
  - [[-1, 8], 1, Concat, [1]]                   # 16
  - [-1, 2, Bottleneck, [512, false]]           # 17
  - [-1, 1, Conv, [256, 1, 1]]                  # 18
  - [-1, 1, Conv, [512, 3, 1]]                  # 19 medium objects
  - [18, 1, Conv, [128, 1, 1]]                  # 20
  - [-1, 1, nn.Upsample, [None, 2, nearest]]    # 21
  - [[-1, 6], 1, Concat, [1]]                   # 22
  - [-1, 3, Bottleneck, [256, false]]           # 23 small objects
  - [[23, 19, 13], 1, Detect, [nc, anchors]]    # 24

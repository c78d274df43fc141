# The shipped model before pruning: YOLOv5s-KE at width 0.25, shaped by measured speed. ReLU and a 3×3 stem are
# quicker, ECA stays where the maps are small, and stride 32 is narrower since pruning finds it mostly unused.
nc: 80  # training takes the data's classes instead
depth_multiple: 0.33
width_multiple: 0.25
activation: nn.ReLU()
anchors:  # COCO's; training fits its own unless --noautoanchor is given
  - [10, 13, 16, 30, 33, 23]
  - [30, 61, 62, 45, 59, 119]
  - [116, 90, 156, 198, 373, 326]

backbone:  # [from, repeats, module, args]
  - [-1, 1, Conv, [64, 3, 2]]                   # 0
  - [-1, 1, Conv, [128, 3, 2]]                  # 1
  - [-1, 3, C3, [128]]                          # 2 stride 4
  - [-1, 1, Conv, [256, 3, 2]]                  # 3
  - [-1, 6, C3, [256]]                          # 4 stride 8
  - [-1, 1, Conv, [512, 3, 2]]                  # 5
  - [-1, 9, C3, [512]]                          # 6
  - [-1, 1, ECA, []]                            # 7 stride 16
  - [-1, 1, Conv, [768, 3, 2]]                  # 8
  - [-1, 3, C3, [768]]                          # 9
  - [-1, 1, ECA, []]                            # 10
  - [-1, 1, SPPF, [768, 5]]                     # 11 stride 32

head:
  - [-1, 1, Conv, [512, 1, 1]]                  # 12
  - [-1, 1, nn.Upsample, [None, 2, nearest]]    # 13
  - [[-1, 7], 1, Concat, [1]]                   # 14
  - [-1, 3, C3, [512, false]]                   # 15
  - [-1, 1, Conv, [256, 1, 1]]                  # 16
  - [-1, 1, nn.Upsample, [None, 2, nearest]]    # 17
  - [[-1, 4], 1, Concat, [1]]                   # 18
  - [-1, 3, C3, [256, false]]                   # 19 small objects
  - [-1, 1, Conv, [256, 3, 2]]                  # 20
  - [[-1, 16], 1, Concat, [1]]                  # 21
  - [-1, 3, C3, [512, false]]                   # 22 medium objects
  - [-1, 1, Conv, [512, 3, 2]]                  # 23
  - [[-1, 12], 1, Concat, [1]]                  # 24
  - [-1, 3, C3, [768, false]]                   # 25 large objects
  - [[19, 22, 25], 1, Detect, [nc, anchors]]    # 26

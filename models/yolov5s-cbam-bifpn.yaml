# Paper B's model: YOLOv5s 5.0 with CBAM in the backbone and a BiFPN neck.
nc: 80  # training takes the data's classes instead
depth_multiple: 0.33
width_multiple: 0.5
activation: nn.SiLU()
anchors:  # COCO's; training fits its own unless --noautoanchor is given
  - [10, 13, 16, 30, 33, 23]
  - [30, 61, 62, 45, 59, 119]
  - [116, 90, 156, 198, 373, 326]

backbone:  # [from, repeats, module, args]
  - [-1, 1, Focus, [64, 3]]                     # 0
  - [-1, 1, Conv, [128, 3, 2]]                  # 1
  - [-1, 3, C3, [128]]                          # 2
  - [-1, 1, CBAM, []]                           # 3 stride 4
  - [-1, 1, Conv, [256, 3, 2]]                  # 4
  - [-1, 9, C3, [256]]                          # 5
  - [-1, 1, CBAM, []]                           # 6 stride 8
  - [-1, 1, Conv, [512, 3, 2]]                  # 7
  - [-1, 9, C3, [512]]                          # 8
  - [-1, 1, CBAM, []]                           # 9 stride 16
  - [-1, 1, Conv, [1024, 3, 2]]                 # 10
  - [-1, 1, SPP, [1024, [5, 9, 13]]]            # 11
  - [-1, 3, C3, [1024, false]]                  # 12
  - [-1, 1, CBAM, []]                           # 13 stride 32

head:
  - [6, 1, Conv, [256, 1, 1]]                   # 14 laterals: a batch norm gives each input of a sum one scale
  - [9, 1, Conv, [512, 1, 1]]                   # 15
  - [13, 1, Conv, [1024, 1, 1]]                 # 16
  - [13, 1, Conv, [512, 1, 1]]                  # 17 top-down
  - [-1, 1, nn.Upsample, [None, 2, nearest]]    # 18
  - [[-1, 15], 1, BiFPN, []]                    # 19
  - [-1, 3, C3, [512, false]]                   # 20
  - [-1, 1, Conv, [256, 1, 1]]                  # 21
  - [-1, 1, nn.Upsample, [None, 2, nearest]]    # 22
  - [[-1, 14], 1, BiFPN, []]                    # 23
  - [-1, 3, C3, [256, false]]                   # 24 small objects
  - [-1, 1, Conv, [512, 3, 2]]                  # 25 bottom-up
  - [[-1, 20, 15], 1, BiFPN, []]                # 26 with the skip from the level's input
  - [-1, 3, C3, [512, false]]                   # 27 medium objects
  - [-1, 1, Conv, [1024, 3, 2]]                 # 28
  - [[-1, 16], 1, BiFPN, []]                    # 29
  - [-1, 3, C3, [1024, false]]                  # 30 large objects
  - [[24, 27, 30], 1, Detect, [nc, anchors]]    # 31

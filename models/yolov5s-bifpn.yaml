# Paper B's BiFPN alone, in place of PANet.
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
  - [-1, 3, C3, [128]]                          # 2 stride 4
  - [-1, 1, Conv, [256, 3, 2]]                  # 3
  - [-1, 9, C3, [256]]                          # 4 stride 8
  - [-1, 1, Conv, [512, 3, 2]]                  # 5
  - [-1, 9, C3, [512]]                          # 6 stride 16
  - [-1, 1, Conv, [1024, 3, 2]]                 # 7
  - [-1, 1, SPP, [1024, [5, 9, 13]]]            # 8
  - [-1, 3, C3, [1024, false]]                  # 9 stride 32

head:
  - [4, 1, Conv, [256, 1, 1]]                   # 10 laterals: a batch norm gives each input of a sum one scale
  - [6, 1, Conv, [512, 1, 1]]                   # 11
  - [9, 1, Conv, [1024, 1, 1]]                  # 12
  - [9, 1, Conv, [512, 1, 1]]                   # 13 top-down
  - [-1, 1, nn.Upsample, [None, 2, nearest]]    # 14
  - [[-1, 11], 1, BiFPN, []]                    # 15
  - [-1, 3, C3, [512, false]]                   # 16
  - [-1, 1, Conv, [256, 1, 1]]                  # 17
  - [-1, 1, nn.Upsample, [None, 2, nearest]]    # 18
  - [[-1, 10], 1, BiFPN, []]                    # 19
  - [-1, 3, C3, [256, false]]                   # 20 small objects
  - [-1, 1, Conv, [512, 3, 2]]                  # 21 bottom-up
  - [[-1, 16, 11], 1, BiFPN, []]                # 22 with the skip from the level's input
  - [-1, 3, C3, [512, false]]                   # 23 medium objects
  - [-1, 1, Conv, [1024, 3, 2]]                 # 24
  - [[-1, 12], 1, BiFPN, []]                    # 25
  - [-1, 3, C3, [1024, false]]                  # 26 large objects
  - [[20, 23, 26], 1, Detect, [nc, anchors]]    # 27

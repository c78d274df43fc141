# Paper B's model with the BiFPN layer repeated: the second reads the first's three outputs.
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
  - [-1, 1, Conv, [512, 1, 1]]                  # 14 top-down
  - [-1, 1, nn.Upsample, [None, 2, nearest]]    # 15
  - [[-1, 9], 1, BiFPN, []]                     # 16
  - [-1, 3, C3, [512, false]]                   # 17
  - [-1, 1, Conv, [256, 1, 1]]                  # 18
  - [-1, 1, nn.Upsample, [None, 2, nearest]]    # 19
  - [[-1, 6], 1, BiFPN, []]                     # 20
  - [-1, 3, C3, [256, false]]                   # 21 small objects
  - [-1, 1, Conv, [512, 3, 2]]                  # 22 bottom-up
  - [[-1, 17, 9], 1, BiFPN, []]                 # 23 with the skip from the level's input
  - [-1, 3, C3, [512, false]]                   # 24 medium objects
  - [-1, 1, Conv, [1024, 3, 2]]                 # 25
  - [[-1, 13], 1, BiFPN, []]                    # 26
  - [-1, 3, C3, [1024, false]]                  # 27 large objects
  - [-1, 1, Conv, [512, 1, 1]]                  # 28 top-down
  - [-1, 1, nn.Upsample, [None, 2, nearest]]    # 29
  - [[-1, 24], 1, BiFPN, []]                    # 30
  - [-1, 3, C3, [512, false]]                   # 31
  - [-1, 1, Conv, [256, 1, 1]]                  # 32
  - [-1, 1, nn.Upsample, [None, 2, nearest]]    # 33
  - [[-1, 21], 1, BiFPN, []]                    # 34
  - [-1, 3, C3, [256, false]]                   # 35 small objects
  - [-1, 1, Conv, [512, 3, 2]]                  # 36 bottom-up
  - [[-1, 31, 24], 1, BiFPN, []]                # 37 with the skip from the level's input
  - [-1, 3, C3, [512, false]]                   # 38 medium objects
  - [-1, 1, Conv, [1024, 3, 2]]                 # 39
  - [[-1, 27], 1, BiFPN, []]                    # 40
  - [-1, 3, C3, [1024, false]]                  # 41 large objects
  - [[35, 38, 41], 1, Detect, [nc, anchors]]    # 42

# Light YOLOv5s-KE at width 0.25, for training without a GPU.
nc: 80  # training takes the data's classes instead
depth_multiple: 0.33
width_multiple: 0.25
activation: nn.SiLU()
anchors:  # COCO's; training fits its own unless --noautoanchor is given
  - [10, 13, 16, 30, 33, 23]
  - [30, 61, 62, 45, 59, 119]
  - [116, 90, 156, 198, 373, 326]

backbone:  # [from, repeats, module, args]
  - [-1, 1, Conv, [64, 6, 2, 2]]                # 0
  - [-1, 1, Conv, [128, 3, 2]]                  # 1
  - [-1, 3, G_CSP1, [128]]                      # 2
  - [-1, 1, ECA, []]                            # 3 stride 4
  - [-1, 1, Conv, [256, 3, 2]]                  # 4
  - [-1, 6, G_CSP1, [256]]                      # 5
  - [-1, 1, ECA, []]                            # 6 stride 8
  - [-1, 1, Conv, [512, 3, 2]]                  # 7
  - [-1, 9, G_CSP1, [512]]                      # 8
  - [-1, 1, ECA, []]                            # 9 stride 16
  - [-1, 1, Conv, [1024, 3, 2]]                 # 10
  - [-1, 3, G_CSP1, [1024]]                     # 11
  - [-1, 1, ECA, []]                            # 12
  - [-1, 1, SPPF, [1024, 5]]                    # 13 stride 32

head:
  - [-1, 1, Conv, [512, 1, 1]]                  # 14
  - [-1, 1, CARAFE, [64, 3, 5]]                 # 15
  - [[-1, 9], 1, Concat, [1]]                   # 16
  - [-1, 3, C3, [512, false]]                   # 17
  - [-1, 1, ECA, []]                            # 18
  - [-1, 1, Conv, [256, 1, 1]]                  # 19
  - [-1, 1, CARAFE, [64, 3, 5]]                 # 20
  - [[-1, 6], 1, Concat, [1]]                   # 21
  - [-1, 3, C3, [256, false]]                   # 22
  - [-1, 1, ECA, []]                            # 23 small objects
  - [-1, 1, Conv, [256, 3, 2]]                  # 24
  - [[-1, 19], 1, Concat, [1]]                  # 25
  - [-1, 3, C3, [512, false]]                   # 26
  - [-1, 1, ECA, []]                            # 27 medium objects
  - [-1, 1, Conv, [512, 3, 2]]                  # 28
  - [[-1, 14], 1, Concat, [1]]                  # 29
  - [-1, 3, C3, [1024, false]]                  # 30
  - [-1, 1, ECA, []]                            # 31 large objects
  - [[23, 27, 31], 1, Detect, [nc, anchors]]    # 32

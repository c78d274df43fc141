# The disc reader: ResNet-18's first two stages, then dilated convolutions that see about ten discs to either side.
activation: nn.ReLU()

backbone:  # [from, repeats, module, args]
  - [-1, 1, Conv, [64, 7, 2]]                   # 0
  - [-1, 1, nn.MaxPool2d, [3, 2, 1]]            # 1 stride 4
  - [-1, 2, BasicBlock, [64]]                   # 2
  - [-1, 1, BasicBlock, [128, 2]]               # 3 stride 8
  - [-1, 1, BasicBlock, [128]]                  # 4

head:
  - [-1, 1, Conv, [96, 1, 1]]                   # 5
  - [-1, 1, Dilated, [2]]                       # 6
  - [-1, 1, Dilated, [4, 1]]                    # 7
  - [-1, 1, Dilated, [8, 1]]                    # 8
  - [-1, 1, Dilated, [2]]                       # 9
  - [-1, 1, Dilated, [1]]                       # 10
  - [-1, 1, Read, []]                           # 11

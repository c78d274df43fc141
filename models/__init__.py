"""Networks: the layer parser, the blocks, the head and the weight formats."""

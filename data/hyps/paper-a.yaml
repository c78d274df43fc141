# "Insulator Defect Detection Based on YOLOv5s-KE". Its sparse stage is --sparsity 1e-4 for as many epochs again.
epochs: 400  # its "400 iterations"
batch_size: 14
optimizer: SGD
lr0: 0.002
lrf: 0.005  # its "decay rate"
momentum: 0.8
iou_loss: eiou
anchor_metric: euclidean
mosaic: 1.0

# What the paper leaves unsaid is as in YOLOv5.
weight_decay: 0.0005
warmup_epochs: 3.0
warmup_bias_lr: 0.1
sparse_rate_sum: 0.0
close_mosaic: 0.0
scale: 0.5
degrees: 0.0
quarter_turn: 0.0
flipud: 0.0
hsv_h: 0.015
hsv_s: 0.7

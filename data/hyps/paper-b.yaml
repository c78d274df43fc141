# Lian and Wang, "Insulator defect detection algorithm based on improved YOLOv5", 2023.
# Use it with --split paper-b. For its second column, add --optimizer Adam.
optimizer: SGD
anchor_metric: iou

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
epochs: 300
lrf: 0.01
momentum: 0.937
iou_loss: ciou
mosaic: 1.0

# The default recipe. A --hyp file gives only what it changes, and the command's options override both.
epochs: 100
batch_size: 16

optimizer: Muon  # SGD, Adam, AdamW or Muon
lr0: null  # null takes the optimizer's own: SGD 0.01, Adam and AdamW 0.002, Muon 0.004
lrf: 0.02  # the last learning rate, as a share of lr0
backbone_rate: 1.0  # the share of the learning rate that the backbone gets
momentum: 0.9  # also Adam's first beta
weight_decay: null  # null takes the optimizer's own: SGD and Adam 0.0005, AdamW and Muon 0.05
warmup_epochs: 2.0  # cut to a fifth of the run where that is shorter
warmup_momentum: 0.8  # SGD only
warmup_bias_lr: 0.0
sparse_rate_sum: 8.0  # in a short sparse run, γ learns up to 8 times as fast, for its rates to add up to this

iou_loss: eiou  # iou, giou, diou, ciou or eiou
box: 0.05  # the three gains have YOLOv5's meaning
obj: 1.0
cls: 0.5
obj_pw: 1.0
cls_pw: 1.0
fl_gamma: 0.0
label_smoothing: 0.0
distil: 1.0  # with --teacher, the weight of matching it, beside 1 for the labels
anchor_t: 4.0  # a label trains each anchor within this ratio of its sides, and always its nearest
anchor_metric: iou  # euclidean (paper A) or iou (paper B)

mosaic: 0.5  # the share of images made from four photos
close_mosaic: 0.15  # the last share of the run has none
mixup: 0.0
scale: 0.3  # zoom from 1 - scale to 1 + scale
translate: 0.1
degrees: 5.0
shear: 0.0
quarter_turn: 0.1  # this and the flips are probabilities
fliplr: 0.5
flipud: 0.5
hsv_h: 0.03
hsv_s: 0.6
hsv_v: 0.4

# Any of these five trains on square windows cut from the photos, not on whole photos.
crop: 0  # a window's side in pixels; 0 takes three quarters of --imgsz
close_ups: 0.0  # the share of views that show a string as the second pass does
anywhere: 0.0  # the share of views of any spot on a photo, which teach what is no string
rendered: 0.0  # the share of the other views taken from rendered scenes
low_light: 0.0  # the share of views made dark and noisy

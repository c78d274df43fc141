# The disc reader's recipe. An epoch is four views for each training photo.
epochs: 30
batch_size: 32
lr0: 0.006
backbone_rate: 0.2  # so that it keeps what ImageNet taught it
warmup_epochs: 0.4

crop: 224  # the width of a view; its height is 96
anywhere: 0.12  # the share of views at any angle and size, which teach where a string's axis is
close_ups: 0.36  # the share at the larger disc size, which teach chips, burns and which end is which
rendered: 0.65
low_light: 0.04
hsv_h: 0.06
hsv_s: 0.7
hsv_v: 0.3

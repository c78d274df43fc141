# The shipped detector's recipe. It also suits fine-tuning it on your own drone photos.
batch_size: 12
lr0: 0.002
obj: 3.0  # finding damage matters more than its exact box
cls: 1.5
warmup_epochs: 1.0

crop: 320
close_ups: 0.55
anywhere: 0.1
rendered: 0.5
low_light: 0.05
mosaic: 0.7
close_mosaic: 0.0
scale: 0.3
degrees: 5.0
shear: 3.0
quarter_turn: 0.25
hsv_h: 0.06
hsv_s: 0.6
hsv_v: 0.35

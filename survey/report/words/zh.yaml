# Simplified Chinese, translated from en.yaml by a language model and not checked by a person.
page:
  language: zh-Hans
  kind: 绝缘子巡检
  range: "{first} 至 {last}"
  needs_script: 本页需要 JavaScript。同一文件夹中的 findings.csv 列出了相同的缺陷。
  footer: 缺陷由模型“{weights}”检出（置信度不低于 {confidence}），须经审核确认；模型可能漏检。中文由语言模型翻译，未经人工校对。
  only_classes: 本次运行只检测：{classes}。不能据此判定任何杆塔无缺陷。
  no_verdict: 该权重不识别绝缘子串缺陷。本页只显示检测结果，不判定任何杆塔无缺陷。
  unplaced: "{count} 处缺陷没有位置，未计入任何杆塔。"
  show_them: 显示
  close: 关闭
  comma: ，
  semicolon: ；
  translation: 本文件的中文由语言模型翻译，未经人工校对。
tab: {findings: 缺陷, strings: 绝缘子串, towers: 杆塔, sites: 地点, photos: 照片, changes: 变化}
label: {missing disc: 绝缘子缺片, broken shell: 伞裙破损, flashover mark: 闪络痕迹}
change: {new: 新增, still open: 未消除, repaired: 已修复, not seen again: 未再见到}
status: {damage found: 发现缺陷, no damage found: 未发现缺陷, fly again: 需补飞, not inspected: 未巡检}
severity: {low: 轻微, medium: 一般, high: 严重, critical: 危急}
decision: {unreviewed: 未审核, disputed: 有争议, confirmed: 已确认, rejected: 已排除}
check: {unreviewed: 未检查, checked: 已检查, rejected: 不是绝缘子串}
photo_status:
  read: 已判读
  no-string: 未找到绝缘子串
  blurred: 过于模糊，无法判读
  dark: 过暗，无法判读
  unreadable: 文件损坏
  unsupported: 格式无法读取
  thermal: 红外图像，已跳过
  twin: 另一文件的副本
  not-run: 尚未处理
photo_group: {retake: 需补飞, unplaced: 没有位置}
site:
  tower: "{id} 号塔"
  towers: "{first} 至 {last} 号塔"
  site: 地点 {number}
  unlisted: 地点 {number}（不在杆塔清单中）
  unknown: 没有位置
  photos: "{count} 张照片"
  changed: 本次审核改变了计入的照片和绝缘子串；重新生成报告可查看原因
  sign_off: 签字放行
  sign_off_hint: 我已充分查看这基杆塔，可以放行
reason:
  findings: "{count} 处缺陷"
  unreadable: "{count} 个文件损坏或不完整"
  blurred: "{count} 个文件过于模糊"
  dark: "{count} 个文件过暗"
  unsupported: "{count} 个文件的格式无法读取"
  not-run: "{count} 个文件尚未处理"
  no_photo: 此处没有拍摄照片
  no_position: 杆塔清单未给出位置
  no_damage_class: 该权重不识别绝缘子串缺陷
  filtered: --classes 只保留了 {classes}
  strays: 同一时段有 {count} 张没有位置的照片显示缺陷
  rivals: 附近有 {count} 处缺陷可能属于这基杆塔
  too_few: 已判读 {count} 串，至少需要 {needed} 串，请拍摄每一相
  fewer_than_listed: 共 {needed} 串，只判读了 {count} 串，请补拍其余各串
  unread: 有 {count} 串可见但未能完整判读，请靠近并从侧面补拍
  doubtful: 有 {count} 次拍到的绝缘子串可能属于另一基杆塔，或清单位置有误
  unplaced: 缺少相机朝向和焦距，无法区分 {count} 张照片上的绝缘子串，请拍在同一张照片中
  strings_read: 已判读 {count} 串
  files_read: 已在 {count} 个文件中判读绝缘子串
  signed: 已由 {author} 签字放行
  no_string: 未找到绝缘子串
  no_visible_light: 此处没有可见光照片
  list_swapped: 没有照片靠近清单中的杆塔：经纬度可能写反
  list_west: 没有照片靠近清单中的杆塔：经度符号可能有误（西经为负）
  list_south: 没有照片靠近清单中的杆塔：纬度符号可能有误（南纬为负）
  list_south_west: 没有照片靠近清单中的杆塔：经纬度符号可能有误（南纬和西经为负）
  list_far: 没有照片靠近清单中的杆塔：清单可能属于另一条线路、x 与 y 写反，或需要 --tower-crs
compass: {north: 北, north-east: 东北, east: 东, south-east: 东南, south: 南, south-west: 西南, west: 西, north-west: 西北}
where:
  string: 第 {number} 串
  side: "{side}侧"
  middle_phase: 中相
  upper: 所见 2 层中的上层
  lower: 所见 2 层中的下层
  top: 所见 3 层中的上层
  middle: 所见 3 层中的中层
  bottom: 所见 3 层中的下层
  level: 所见 {levels} 层中自上而下第 {level} 层
  towards: 朝向 {id} 号塔
  heading: 朝{side}
  plan: 所见绝缘子串的俯视图，上方为{side}。
  elevation: 所见绝缘子串，面向{side}。
  key: 圆点为缺陷；橙色的串未能完整判读。
column:
  {tower: 杆塔, site: 地点, status: 状态, reason: 原因, findings: 缺陷数, photos: 照片数, number: 序号, name: 名称,
   line: 线路, damage: 缺陷, severity: 等级, location: 部位, disc: 第几片, discs: 总片数, action: 处理措施,
   due: 完成期限, review: 审核, change: 变化, comment: 意见, notes: 备注, latitude: 纬度, longitude: 经度,
   position: 坐标含义, file: 照片, id: 编号}
action: {missing: 更换该片绝缘子, broken: 更换该片绝缘子, flashover: 清扫或更换该片绝缘子, other: 检查并处理, doubtful: 先核实再处理}
progress: {open: 待处理, planned: 已安排, done: 已完成}
order:
  kind: 消缺工单
  line: 线路
  client: 委托单位
  inspector: 巡检人
  flown: 飞行日期
  since: 对比的飞行
  reviewers: 审核人
  photos: 照片数
  model: 模型
  about: 这些缺陷由模型从无人机照片中检出。模型可能漏检或误报，因此每处缺陷都注明是否已经人工确认。片号从杆塔端数起，含缺失的片。坐标系为 WGS 84。开工前请在现场核对杆塔号。
  summary: 汇总
  open: 待处理缺陷
  unvisited: 清单中另有 {count} 基杆塔未拍摄，见 work_order.xlsx。
  coordinates: 坐标
  site_coordinates: 坐标（由照片估算）
  result: 结果
  strings_read: 已判读串数
  continued: "{title}（续）"
  at_damage: 缺陷位置，误差约 {metres} 米以内
  at_camera: 相机位置
  maybe_same: 可能与第 {number} 项是同一处缺陷
  done_by: 作业人
  date: 日期
  signature: 签名
  accepted_by: 验收人
comparison:
  before: 上次飞行
  after: 本次飞行
  no_picture: 没有图片
  note: 生成本报告时，与 {period} 的飞行作了对比。
total:
  findings: 处缺陷
  to_review: 处待审核
  disputed: "{count} 处有争议"
  of_towers: 共 {count} 基杆塔
  of_sites: 共 {count} 个地点
  of_both: 共 {count} 个杆塔和地点
  damage found: 有缺陷
  fly again: 需补飞
  not inspected: 未巡检
  photos: 张照片和视频帧
  retakes: "{count} 张需重拍"
  unplaced: "{count} 张没有位置"
plan: {title: 航线平面图, cameras: 相机位置, flight: 本次飞行, all: 全部, north: 北 ↑, metres: "{count} 米", kilometres: "{count} 千米"}
zoom: {in: 放大, out: 缩小, fit: 整张照片, previous: 上一张, next: 下一张}
filter:
  text: 杆塔、文件或意见
  class: 全部类别
  severity: 全部等级
  decision: 全部审核状态
  check: 全部绝缘子串
  status: 全部状态
  photo: 全部照片
  best: 最佳视图
  change: 全部变化
  note: 已筛选：只显示{filters}。
  clear: 显示全部
  nothing: 没有符合筛选条件的内容。
empty:
  findings: 没有缺陷。这只涵盖已巡检的部分，请同时查看杆塔和照片。
  strings: 未找到绝缘子串。
  towers: 没有可列出的内容。
  photos: 没有照片。
  changes: 两次飞行都没有待处理的缺陷。
finding:
  confidence: 置信度 {percent}%
  marked: 由审核人标注
  disc: 第 {disc} 片（共 {discs} 片）
  disc_alone: 第 {disc} 片
  missing: 该串缺 {count} 片
  frames: 见于 {count} 帧
  views: 见于 {count} 张照片
  contradicted: 另有 {count} 张清晰照片未显示该缺陷
  other_site: 也可能位于{site}
  suggested: 可能与这一处是同一缺陷：
  join_these: 合并这两处
  same_as: 与 {id} 是同一缺陷
  joined: 已与另外 {count} 处合并
  said: "{author}：{text}"
  confirm: 确认
  reject: 排除
  undecide: 撤回
  join: 合并
  part: 拆分
  class: 类别
  severity: 等级
  comment: 意见
  close_up: 局部图
  joining: 请选择显示同一缺陷的另一项，再次点击合并。按 Esc 取消。
  joined_across: 已跨杆塔合并：该缺陷现计入{site}。
  settle: 审核人意见不一致，因此仍待处理。再次确认或排除即可裁定。
string:
  discs: "{count} 片"
  best: 最佳视图
  illegible: 难以判读
  weak: 可能不是绝缘子串
  doubtful_damage: 疑似缺陷
  check: 已检查
  reject: 不是绝缘子串
  check_rest: 我已检查上面其余 {count} 串
  all_checked: 上面各串均已检查
photo:
  at_second: "{file}，{clock}"
  camera: 相机位于 {position}
  unplaced: 没有位置
  height: 高 {metres} 米
  heading: 朝向 {degrees}°
  give: 指定杆塔
  given: 由 {author} 指定给这基杆塔
  unknown_tower: 清单中没有杆塔“{name}”。
mark:
  start: 标注缺陷
  stop: 停止标注
  class: 要标注的类别
  new_class: 其他类别…
  ask_class: 类别名称，例如锈蚀或鸟巢
  hint: 标注中：点击缺陷。在照片上也可以用鼠标拖出方框。
  done: 已标注：{title}。
review:
  author: 您的姓名
  unnamed: 审核人 {number}
  undo: 撤销
  undone: 已撤销。
  open: 打开审核文件
  save: 保存审核文件
  unsaved: "{count} 项修改尚未存入文件"
  not_kept: 此浏览器无法保留修改
  opened: 已打开 {count} 项修改。
  strays: 其中提到的 {count} 项在本次运行中不存在，例如 {example}。
key:
  move: 下一项、上一项
  confirm: 确认
  reject: 排除
  undecide: 撤回
  class: 类别
  severity: 等级
  comment: 意见
  join: 合并
  part: 拆分
  view: 查看
  check: 已检查
  no_string: 不是绝缘子串
  mark: 标注缺陷
  undo: 撤销
  save: 保存
fault:
  file: 无法打开 {name}：{fault}
  edit: 第 {number} 项修改：{fault}
  too_large: 审核文件最大为 {count} MiB
  not_json: 不是有效的 JSON
  not_text: 不是 UTF-8 文本；请另存为 UTF-8
  no_version: 没有 format_version，不是 YOLOv5-KE 的文件
  newer: 格式版本 {version} 比本版本能读取的更新；请升级 YOLOv5-KE
  not_pairs: 应为“键：值”对，而不是 {value}
  unknown_key: 未知的键“{key}”；可选：{choices}
  needs: 缺少“{key}”
  value: “{key}”不能是 {value}
  choice: "{key} 不能是“{value}”；可选：{choices}"
  other_flight: 这是另一次运行的审核文件：属于飞行 {theirs}，而不是 {ours}
  no_flight: '这可能是另一次运行的审核文件：它没有写明飞行，也没有提到本次运行的任何缺陷。如果它确实属于这些照片，请加入 "flight": "{ours}"'

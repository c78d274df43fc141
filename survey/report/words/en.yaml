# Every word of the report. {name} is filled in. A pair is the form for a count of one, and the form for other counts.
page:
  language: en
  kind: Insulator inspection
  range: "{first} to {last}"
  needs_script: This page needs JavaScript. findings.csv, beside it, lists the same findings.
  footer: >-
    Positions are the camera's, not the damage's. Findings come from the model “{weights}” at a confidence of
    {confidence} and over, until a reviewer confirms them; it can miss damage.
  only_classes: "This run looked only for: {classes}. It clears no tower."
  no_verdict: These weights know no damage on insulator strings. This page shows what they detected, and clears no tower.
  unplaced: ["1 finding has no position, so no tower counts it.", "{count} findings have no position, so no tower counts them."]
  show_them: Show
  close: Close
tab: {findings: Findings, strings: Strings, towers: Towers, sites: Sites, photos: Photos}
status: {damage found: damage found, no damage found: no damage found, fly again: fly again, not inspected: not inspected}
severity: {low: low, medium: medium, high: high, critical: critical}
decision: {unreviewed: unreviewed, disputed: disputed, confirmed: confirmed, rejected: rejected}
check: {unreviewed: not checked, checked: checked, rejected: not a string}
photo_status:
  read: read
  no-string: no string found
  blurred: too blurred to judge
  dark: too dark to judge
  unreadable: unreadable
  unsupported: in a format that can't be read
  thermal: thermal, passed over
  twin: a twin of another file
  not-run: not yet run
photo_group: {retake: To fly again, unplaced: With no position}
site:
  tower: Tower {id}
  towers: Towers {first} to {last}
  site: Site {number}
  unlisted: Site {number}, near no listed tower
  unknown: No position
  findings: [1 finding, "{count} findings"]
  photos: [1 photo, "{count} photos"]
  changed: this review changed which photos count; rebuild the report for the reason
column: {tower: Tower, site: Site, status: Status, reason: Reason, findings: Findings, photos: Photos}
total:
  findings: [finding, findings]
  to_review: to review
  disputed: "{count} disputed"
  of_towers: [of 1 tower, "of {count} towers"]
  of_sites: [of 1 site, "of {count} sites"]
  of_both: of {count} towers and sites
  damage found: with damage
  fly again: to fly again
  not inspected: not inspected
  photos: [photo or frame, photos and frames]
  retakes: "{count} to retake"
  unplaced: "{count} with no position"
plan: {title: Plan of the route, cameras: camera positions, flight: Flight, all: All, north: N ↑, metres: "{count} m", kilometres: "{count} km"}
zoom: {in: Zoom in, out: Zoom out, fit: Whole photo, previous: Previous photo, next: Next photo}
filter:
  text: Tower, file or comment
  class: All classes
  severity: All severities
  decision: Any review
  check: All strings
  status: Any status
  photo: All photos
  note: "Filtered: only {filters}."
  clear: Show all
  nothing: Nothing matches these filters.
empty:
  findings: "No findings. That covers only what was inspected: see the towers and photos too."
  strings: No strings were found.
  towers: Nothing to list.
  photos: No photos.
finding:
  confidence: "{percent}% confidence"
  marked: marked by a reviewer
  disc: disc {disc} of {discs}
  disc_alone: disc {disc}
  missing: "{count} discs missing on this string"
  frames: seen in {count} frames
  same_as: same damage as {id}
  joined: [joined with 1 other, "joined with {count} others"]
  said: "{author}: {text}"
  confirm: Confirm
  reject: Reject
  undecide: Undecide
  join: Join
  part: Part
  class: Class
  severity: Severity
  comment: Comment
  close_up: Close-up
  joining: Now choose the finding that shows the same damage, and join again. Esc cancels.
  joined_across: "Joined across towers: this damage now counts at {site}."
  settle: "Reviewers disagree, so it stays open. Confirm or reject it again to settle that."
string:
  discs: "{count} discs"
  illegible: hard to read
  weak: may be no string
  doubtful_damage: possible damage
  check: Checked
  reject: Not a string
  check_rest: [I have checked the other string above, "I have checked the other {count} strings above"]
  all_checked: Every string above is checked
photo:
  at_second: "{file} at {clock}"
  camera: camera at {position}
  unplaced: no position
  height: "{metres} m up"
  heading: facing {degrees}°
  give: Give to a tower
  given: given to this tower by {author}
  unknown_tower: The list has no tower “{name}”.
mark:
  start: Mark damage
  stop: Stop marking
  class: Class to mark
  new_class: Another class…
  ask_class: The name of the class, such as corrosion or nest
  hint: "Marking: click or tap the damage. In a photo, the mouse can also drag a box."
  done: "Marked: {title}."
review:
  author: Your name
  unnamed: Reviewer {number}
  undo: Undo
  undone: Undone.
  open: Open review
  save: Save review
  unsaved: [1 change not yet in a file, "{count} changes not yet in a file"]
  not_kept: this browser can't keep changes
  opened: [Opened 1 edit., "Opened {count} edits."]
  strays: This run lacks {count} of the things that it names, such as {example}.
key:
  move: next, previous
  confirm: confirm
  reject: reject
  undecide: undecide
  class: class
  severity: severity
  comment: comment
  join: join
  part: part
  view: view
  check: checked
  no_string: not a string
  mark: mark damage
  undo: undo
  save: save
fault:
  file: "{name} can't be opened: {fault}"
  edit: "edit {number}: {fault}"
  too_large: a review may hold at most {count} MiB
  not_json: not valid JSON
  not_text: not UTF-8 text; save it as UTF-8
  no_version: no file of YOLOv5-KE, since it has no format_version
  newer: format version {version} is newer than this release reads; upgrade YOLOv5-KE
  not_pairs: "expected 'key: value' pairs, not {value}"
  unknown_key: unknown key '{key}'; choose from {choices}
  needs: it needs '{key}'
  value: "'{key}' can't be {value}"
  choice: "{key} can't be '{value}'; choose from {choices}"
  other_flight: "it is the review of another run: of flight {theirs}, not {ours}"
  no_flight: >-
    it may be the review of another run: it names no flight, and none of this run's findings.
    If it is of these photos, add "flight": "{ours}" to it

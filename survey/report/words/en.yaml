# Every word of the page and the work order. {name} is filled in. A pair is the form for a count of one, and the form for other counts.
page:
  language: en
  kind: Insulator inspection
  range: "{first} to {last}"
  needs_script: This page needs JavaScript. findings.csv, beside it, lists the same findings.
  footer: >-
    Findings come from the model “{weights}” at a confidence of
    {confidence} and over, until a reviewer confirms them; it can miss damage.
  only_classes: "This run looked only for: {classes}. It clears no tower."
  no_verdict: These weights know no damage on insulator strings. This page shows what they detected, and clears no tower.
  unplaced: ["1 finding has no position, so no tower counts it.", "{count} findings have no position, so no tower counts them."]
  show_them: Show
  close: Close
  comma: ", "
  semicolon: "; "
  translation: ""
tab: {findings: Findings, strings: Strings, towers: Towers, sites: Sites, photos: Photos, changes: Changes}
label: {missing disc: missing disc, broken shell: broken shell, flashover mark: flashover mark}
change: {new: new, still open: still open, repaired: repaired, not seen again: not seen again}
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
  thermal: thermal, skipped
  twin: a twin of another file
  not-run: not yet run
photo_group: {retake: To fly again, unplaced: With no position}
site:
  tower: Tower {id}
  towers: Towers {first} to {last}
  site: Site {number}
  unlisted: Site {number}, near no listed tower
  unknown: No position
  photos: [1 photo, "{count} photos"]
  changed: this review changed which photos and strings count; rebuild the report for the reason
  sign_off: Sign off
  sign_off_hint: I have seen enough of this tower to clear it
reason:
  findings: [1 finding, "{count} findings"]
  unreadable: [1 file damaged or cut short, "{count} files damaged or cut short"]
  blurred: [1 file too blurred to judge, "{count} files too blurred to judge"]
  dark: [1 file too dark to judge, "{count} files too dark to judge"]
  unsupported: [1 file in a format that can't be read, "{count} files in a format that can't be read"]
  not-run: [1 file not yet run, "{count} files not yet run"]
  no_photo: no photo was taken here
  no_position: the tower list gives no position
  no_damage_class: these weights know no damage on insulator strings
  filtered: --classes kept only {classes}
  strays:
    - damage shows on 1 photo with no position, taken at about the same time
    - damage shows on {count} photos with no position, taken at about the same time
  rivals: [1 finding close by may be on this tower, "{count} findings close by may be on this tower"]
  too_few:
    - 1 string was read, and at least {needed} are needed, so photograph every phase
    - "{count} strings were read, and at least {needed} are needed, so photograph every phase"
  fewer_than_listed: "{count} of its {needed} strings could be read, so photograph the others"
  unread:
    - 1 string was seen but never read whole, so photograph it nearer and from the side
    - "{count} strings were seen but never read whole, so photograph them nearer and from the side"
  doubtful:
    - 1 sighting may be of another tower, or the listed position is wrong
    - "{count} sightings may be of another tower, or the listed position is wrong"
  unplaced: strings on {count} photos can't be told apart without the camera's direction and lens, so show them on one photo
  strings_read: [1 string was read, "{count} strings were read"]
  files_read: [strings were read in 1 file, "strings were read in {count} files"]
  signed: signed off by {author}
  no_string: no insulator string was found
  no_visible_light: no visible-light photo was taken here
  list_swapped: "no photo is near any tower of the list: its latitude and longitude seem to be swapped"
  list_west: "no photo is near any tower of the list: its longitudes seem to have the wrong sign (west is negative)"
  list_south: "no photo is near any tower of the list: its latitudes seem to have the wrong sign (south is negative)"
  list_south_west: >-
    no photo is near any tower of the list: its latitudes and longitudes seem to have the wrong sign (south and west are negative)
  list_far: "no photo is near any tower of the list: it may be another line's, have x and y swapped, or need --tower-crs"
compass:
  {north: north, north-east: north-east, east: east, south-east: south-east,
   south: south, south-west: south-west, west: west, north-west: north-west}
where:
  string: string {number}
  side: "{side} side"
  middle_phase: middle phase
  upper: upper of 2 levels seen
  lower: lower of 2 levels seen
  top: top of 3 levels seen
  middle: middle of 3 levels seen
  bottom: bottom of 3 levels seen
  level: level {level} from the top, of {levels} seen
  towards: towards tower {id}
  heading: pointing {side}
  plan: The strings that were seen, from above; {side} is up.
  elevation: The strings that were seen, looking {side}.
  key: A dot is damage. An amber string was not read whole.
column:
  {tower: Tower, site: Site, status: Status, reason: Reason, findings: Findings, photos: Photos, number: No., name: Name,
   line: Line, damage: Damage, severity: Severity, location: Location, disc: Disc, discs: Discs, action: Action,
   due: Due date, review: Review, change: Change, comment: Comment, notes: Notes, latitude: Latitude, longitude: Longitude,
   position: Position, file: Photo, id: Id}
action:
  {missing: Replace the unit, broken: Replace the unit, flashover: Clean or replace the unit, other: Inspect and repair,
   doubtful: Check before repair}
progress: {open: open, planned: planned, done: done}
order:
  kind: Work order
  line: Line
  client: Client
  inspector: Inspector
  flown: Flown
  since: Compared with
  reviewers: Reviewed by
  photos: Photos
  model: Model
  about: >-
    A model found this damage on drone photos. It can miss damage and report false damage, so each finding says whether a person
    has confirmed it. Discs are counted from the tower end, missing ones included. Coordinates are in WGS 84.
    Check the tower's number on site before work begins.
  summary: Summary
  open: Open findings
  unvisited: "{count} more towers of the list were not photographed. work_order.xlsx lists them."
  coordinates: Coordinates
  site_coordinates: Coordinates, estimated from the photos
  result: Result
  strings_read: Strings read
  continued: "{title}, continued"
  at_damage: Of the damage, within about {metres} m
  at_camera: Of the camera, not the damage
  maybe_same: may be the same damage as no. {number}
  done_by: Work done by
  date: Date
  signature: Signature
  accepted_by: Accepted by
comparison:
  before: Earlier
  after: This flight
  no_picture: No picture
  note: Compared with the flight of {period}, when this report was built.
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
  best: best views
  change: Any change
  note: "Filtered: only {filters}."
  clear: Show all
  nothing: Nothing matches these filters.
empty:
  findings: "No findings. That covers only what was inspected: see the towers and photos too."
  strings: No strings were found.
  towers: Nothing to list.
  photos: No photos.
  changes: Neither flight has an open finding.
finding:
  confidence: "{percent}% confidence"
  marked: marked by a reviewer
  disc: disc {disc} of {discs}
  disc_alone: disc {disc}
  missing: "{count} discs missing on this string"
  frames: seen in {count} frames
  views: seen on {count} photos
  contradicted: [1 other clear photo doesn't show it, "{count} other clear photos don't show it"]
  other_site: may be at {site} instead
  suggested: "It may be the same damage as this one:"
  join_these: Join these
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
  best: best view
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

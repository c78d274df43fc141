// The wall of a tower's strings, on which a person checks every disc.
const DOUBTFUL = 0.4;
const TILE_PIXELS = 590 * 150;

const damageOnString = (string) => damageOn(string.photo).filter((each) => each.seen.some(([photo, id]) => photo === string.photo.number && id === string.id));

// Each doubt, from 0 to 1, with its words.
const doubtsOf = (string) => [
  [1 - (string.legibility ?? 1), "string.illegible"],
  [1 - string.confidence, "string.weak"],
  [Math.max(0, ...damageOnString(string).map((each) => 1 - (each.source.confidence ?? 1))), "string.doubtful_damage"],
];

function doubtfulFirst(strings) {
  const scored = strings.map((string) => [Math.max(...doubtsOf(string).map(([doubt]) => doubt)), string]);
  return scored.sort(([a], [b]) => b - a).map(([, string]) => string);
}

function stringTile(string) {
  const { photo } = string;
  const number = mountingOf(string.home, string.asset)?.number;
  const near = around(centreOf(string.box), 0.6 * (string.box[2] - string.box[0]) + 20, 0.6 * (string.box[3] - string.box[1]) + 20);
  const crop = new StringCrop(string.window ?? near);
  const [view, marks] = [[0, 0, crop.width, 1], svg("g")];
  // A level string on a small photo has no crop of its own.
  const pixels = string.window ? image(addressOf(photo, string.index), view) : filled(picture(near, image(addressOf(photo), wholeOf(photo))), { ...extentOf(view), class: "" });
  const drawn = picture(view, pixels, marks);
  const click = once((event) => {
    if (!marking.isOn || !event.detail) return openViewer(photo, near);
    const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(drawn.getScreenCTM().inverse());
    if (x >= 0 && x <= crop.width && y >= 0 && y <= 1) markDamage(photo, discAround(crop.toPhoto([x, y]), string), string);
  });
  const toggle = (value) => () => checkStrings([string], work.checkOf(string) === value ? "unreviewed" : value);
  const [check, reject] = [button("confirm", words("string.check"), toggle("checked")), button("reject", words("string.reject"), toggle("rejected"))];
  const [note, where] = [html("b"), html("span", { class: "print-only" })];
  const height = clamp(Math.sqrt(TILE_PIXELS / crop.width), 110, 260);
  const element = html("article", { "data-key": string.key, style: `--width: ${Math.round(height * crop.width)}px; --shape: ${crop.width}` },
    html("button", { class: "view", "aria-label": words("finding.close_up"), click }, drawn),
    html("div", { class: "row" },
      html("p", { class: "soft" }, where, note, dotted(number && words("where.string", { number }), string.isBest && words("string.best"), photoTitle(photo), string.discs && words("string.discs", { count: string.discs }))),
      html("div", { class: "row screen-only" }, check, reject),
    ),
  );
  const describe = () => ({
    check: work.checkOf(string),
    site: work.siteOfString(string).title,
    boxes: damageOnString(string).map((each) => each.source.box),
    note: dotted(...doubtsOf(string).filter(([doubt]) => doubt >= DOUBTFUL).map(([, key]) => words(key))),
  });

  function draw(shown) {
    element.className = `card string-tile ${shown.check}`;
    refill(marks, shown.boxes.map((box) => outline(crop.boxFor(box))));
    [note.textContent, where.textContent] = [shown.note, shown.site];
    check.ariaPressed = shown.check === "checked";
    reject.ariaPressed = shown.check === "rejected";
  }
  const keys = {
    c: () => (checkStrings([string], "checked"), step(1)),
    x: () => (checkStrings([string], "rejected"), step(1)),
    u: () => checkStrings([string], "unreviewed"),
    v: () => openViewer(photo, near),
  };
  return live(element, describe, draw, keys);
}

// It comes below the wall, so that nobody checks what they have not scrolled past.
function checkTheRest(strings) {
  const rest = () => strings.filter((each) => work.checkOf(each) === "unreviewed");
  const element = button("check-rest screen-only", "", () => checkStrings(rest(), "checked"));
  return live(element, () => rest().length, (count) => {
    element.textContent = count ? words("string.check_rest", { count }) : words("string.all_checked");
    element.disabled = !count;
  });
}

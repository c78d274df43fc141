// A picture is drawn in its photo's own pixels, so a box needs no converting, whichever crop lies under it.
const wholeOf = (photo) => [null, 0, 0, ...photo.size];
const addressOf = (photo, [find]) => `${flight.pictures}/${photo.stem}${find === null ? "" : "-" + find}.jpg`;
const extentOf = ([x1, y1, x2, y2]) => ({ x: x1, y: y1, width: x2 - x1, height: y2 - y1 });
const outline = (box, kind = "") => svg("rect", { ...extentOf(box), class: kind });

function picture(photo, crop, shapes, view = crop.slice(1)) {
  const image = svg("image", { href: addressOf(photo, crop), ...extentOf(crop.slice(1)), preserveAspectRatio: "none" });
  return svg("svg", { class: "picture", role: "img", viewBox: Object.values(extentOf(view)).join(" ") }, image, ...shapes);
}

function around([x1, y1, x2, y2], reachX, reachY = reachX) {
  const [x, y] = [(x1 + x2) / 2, (y1 + y2) / 2];
  return [x - reachX, y - reachY, x + reachX, y + reachY];
}

function closeUp(finding) {
  const photo = flight.photos[finding.photo];
  const [x1, y1, x2, y2] = finding.box;
  const holds = ([, left, top, right, bottom]) => left <= x1 && top <= y1 && right >= x2 && bottom >= y2;
  const crop = finding.crop ?? photo.strings.find(holds) ?? wholeOf(photo);
  const reach = 1.5 * Math.max(x2 - x1, y2 - y1);
  const drawn = picture(photo, crop, [outline(finding.box)], finding.crop ? undefined : around(finding.box, reach, 0.75 * reach));
  return html("a", { href: addressOf(photo, crop), target: "_blank", "aria-label": "Close-up" }, drawn);
}

function context(finding) {
  const photo = flight.photos[finding.photo];
  const [x1, y1, x2, y2] = finding.box;
  const pointer = around(finding.box, Math.max(x2 - x1, y2 - y1, Math.max(...photo.size) / 18) * 0.7);
  const drawn = picture(photo, wholeOf(photo), [outline(pointer, "pointer")]);
  return html("a", { href: addressOf(photo, wholeOf(photo)), target: "_blank", "aria-label": "Whole photo" }, drawn);
}

function markable(photo, crop, shapes, onMarked) {
  const drawn = picture(photo, crop, shapes);
  let start, draft;
  const boxTo = (event) => {
    const at = new DOMPoint(event.clientX, event.clientY).matrixTransform(drawn.getScreenCTM().inverse());
    const [x, y] = [at.x, at.y].map((value, axis) => Math.round(Math.min(Math.max(value, 0), photo.size[axis])));
    start ??= { x, y, event };
    return [Math.min(start.x, x), Math.min(start.y, y), Math.max(start.x, x), Math.max(start.y, y)];
  };
  const end = () => {
    draft?.remove();
    start = draft = undefined;
  };
  const listeners = {
    pointerdown(event) {
      if (event.button || !flight.classes.length) return;
      draft = drawn.appendChild(outline(boxTo(event)));
      drawn.setPointerCapture(event.pointerId);
    },
    pointermove: (event) => draft && filled(draft, extentOf(boxTo(event)), []),
    pointercancel: end,
    pointerup(event) {
      if (!draft) return;
      const box = boxTo(event);
      const isDrag = Math.hypot(event.clientX - start.event.clientX, event.clientY - start.event.clientY) > 6;
      end();
      if (isDrag && box[2] > box[0] && box[3] > box[1]) onMarked(box);
    },
  };
  return filled(drawn, listeners, []);
}

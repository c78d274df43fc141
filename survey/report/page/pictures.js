// Photos and their crops. A whole photo is drawn in its own pixels, so a box needs no converting.
const addressOf = (photo, part) => `${flight.images}/${photo.stem}${part === undefined ? "" : `-${part}`}.jpg`;
const sharpestOf = (photo) => addressOf(photo, photo.hasFullSize ? "full" : undefined);
const wholeOf = (photo) => [0, 0, ...photo.size];
const extentOf = ([x1, y1, x2, y2]) => ({ x: x1, y: y1, width: x2 - x1, height: y2 - y1 });
const longSide = ([x1, y1, x2, y2]) => Math.max(x2 - x1, y2 - y1);
const around = ([x, y], reachX, reachY = reachX) => [x - reachX, y - reachY, x + reachX, y + reachY];
const outline = (box, kind = "") => svg("rect", { ...extentOf(box), class: kind });
const image = (href, box) => svg("image", { href, ...extentOf(box), preserveAspectRatio: "none" });
const picture = (view, ...shapes) => svg("svg", { class: "picture", viewBox: Object.values(extentOf(view)).join(" ") }, ...shapes);
const damageOn = (photo) => (work.onPhoto.get(photo) ?? []).filter((each) => each.decision !== "rejected");
const pointer = (photo, box) => outline(around(centreOf(box), 0.7 * Math.max(longSide(box), Math.max(...photo.size) / 18)), "pointer");
const wholePhoto = (photo, shapes) => picture(wholeOf(photo), image(addressOf(photo), wholeOf(photo)), ...shapes);

function closeUp({ photo, source: { box, index, window } }) {
  if (window) return picture(window, image(addressOf(photo, index), window), outline(box));
  const reach = Math.max(1.5 * longSide(box), 80);
  return picture(around(centreOf(box), reach, 0.75 * reach), image(sharpestOf(photo), wholeOf(photo)), outline(box));
}

// A string's crop, one unit high. Its rungs are its top and bottom edges on the photo, at even steps from left to right.
class StringCrop {
  constructor(window) {
    const [left, top, right, bottom] = window;
    const edges = window.length === 4 ? [left, top, left, bottom, right, top, right, bottom] : window;
    this.rungs = Array.from({ length: edges.length / 4 }, (_, n) => edges.slice(4 * n, 4 * n + 4));
    this.width = 0;
    for (let n = 1; n < this.rungs.length; n++) {
      const [from, to] = [centreOf(this.rungs[n - 1]), centreOf(this.rungs[n])];
      this.width += Math.hypot(to[0] - from[0], to[1] - from[1]) / StringCrop.#length(this.#rungAt(n - 0.5));
    }
  }

  static #length = ([x1, y1, x2, y2]) => Math.hypot(x2 - x1, y2 - y1) || 1;
  static #along = ([x1, y1, x2, y2], [x, y]) => ((x - x1) * (x2 - x1) + (y - y1) * (y2 - y1)) / StringCrop.#length([x1, y1, x2, y2]) ** 2;

  #rungAt(step) {
    const n = clamp(Math.floor(step), 0, this.rungs.length - 2);
    return this.rungs[n].map((value, index) => value + (step - n) * (this.rungs[n + 1][index] - value));
  }

  toPhoto([u, v]) {
    const [x1, y1, x2, y2] = this.#rungAt((u / this.width) * (this.rungs.length - 1));
    return [x1 + v * (x2 - x1), y1 + v * (y2 - y1)];
  }

  // A square on the crop, around a box on the photo.
  boxFor(box) {
    const point = centreOf(box);
    const steps = this.rungs.slice(1).map((rung, n) => n + clamp(StringCrop.#along([...centreOf(this.rungs[n]), ...centreOf(rung)], point), 0, 1));
    const step = best(steps, (each) => -StringCrop.#length([...centreOf(this.#rungAt(each)), ...point]));
    const rung = this.#rungAt(step);
    return around([(step / (this.rungs.length - 1)) * this.width, StringCrop.#along(rung, point)], (0.55 * longSide(box)) / StringCrop.#length(rung));
  }
}

// Without the reader's measure, a disc is about as wide as the string, and a sixth of its length.
function discAround(point, { discSize, box }) {
  return around(point, 0.6 * (discSize ?? Math.min(box[2] - box[0], box[3] - box[1], longSide(box) / 6)));
}

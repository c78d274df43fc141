// The plan of the route, in metres east and south of the first photo.
const TONES = { "damage found": "damage", "fly again": "retake", "not inspected": "uninspected", "no damage found": "sound" };
const METRES_A_DEGREE = 111195;
const PLAN = { mostLabels: 60, tapPixels: 24, cellPixels: 5, letterPixels: 7, drivenMetres: 2000 };

function boundsOf(points) {
  const [x1, y1, x2, y2] = [Math.min, Math.max].flatMap((pick) => [0, 1].map((axis) => points.reduce((kept, point) => pick(kept, point[axis]), points[0][axis])));
  return around(centreOf([x1, y1, x2, y2]), 0.62 * Math.max(x2 - x1, 100), 0.62 * Math.max(y2 - y1, 100));
}

// Labels are whole, so one that would cover another is left out until the plan is zoomed in.
function clearLabels(marks, width) {
  const labels = [];
  for (const { label, x, y } of marks) {
    const reach = (label.length * PLAN.letterPixels) / 2 + 4;
    const middle = clamp(x, reach, Math.max(width - reach, reach));
    if (labels.every((each) => Math.abs(each.x - middle) > each.reach + reach || Math.abs(each.y - y) > 16)) labels.push({ label, x: middle, y, reach });
    if (labels.length === PLAN.mostLabels) break;
  }
  return labels.map(({ label, x, y }) => svg("text", { x, y: y - 12 }, label));
}

function scaleBar(scale, height) {
  const metres = 10 ** Math.floor(Math.log10(160 / scale));
  const length = metres < 1000 ? words("plan.metres", { count: metres }) : words("plan.kilometres", { count: metres / 1000 });
  return [svg("path", { class: "scale", d: `M24,${height - 10}v4h${metres * scale}v-4` }), svg("text", { x: 24 + (metres * scale) / 2, y: height - 14 }, length)];
}

function showPlan(onChosen) {
  const taken = photos.filter((photo) => photo.position).sort((a, b) => compared(a.time ?? "", b.time ?? ""));
  const placed = sites.filter((site) => site.position);
  $("#plan").hidden = !placed.length;
  if (!placed.length) return;
  const [latitude, longitude] = (taken[0] ?? placed[0]).position;
  const flat = ([y, x]) => [(((x - longitude + 540) % 360) - 180) * Math.cos((latitude * Math.PI) / 180), latitude - y].map((degrees) => +(degrees * METRES_A_DEGREE).toFixed(1));
  const stops = taken.map((photo) => flat(photo.position));
  const namesakes = grouped(placed, (site) => site.id);
  for (const site of placed) Object.assign(site, { point: flat(site.position), label: namesakes.get(site.id).length > 1 ? dotted(site.id, site.line) : site.id });
  const isFlown = (n) => n && Math.hypot(stops[n][0] - stops[n - 1][0], stops[n][1] - stops[n - 1][1]) < PLAN.drivenMetres;
  const route = svg("g", {},
    svg("path", { d: stops.map((stop, n) => (isFlown(n) ? "L" : "M") + stop).join(""), "stroke-width": 1.2 }),
    // Thousands of dots are slow to draw, and run together anyway.
    stops.length < 2000 && svg("path", { d: stops.map((stop) => `M${stop}h0`).join(""), "stroke-width": 5 }),
  );
  const overlay = svg("g");
  $("#plan svg").append(route, overlay);
  let [marks, statuses] = [[], []];

  const zoom = new Zoom($("#plan svg"), {
    touchAction: "pan-y",
    takesWheel: (event) => event.ctrlKey,
    onTap(point) {
      const [x, y] = zoom.toScreen(point);
      const distance = (mark) => Math.hypot(mark.x - x, mark.y - y);
      const nearest = best(marks, (mark) => -distance(mark));
      if (nearest && distance(nearest) <= PLAN.tapPixels) onChosen(nearest.site);
    },
    draw(transform) {
      const [width, height] = zoom.size;
      const cells = new Map();
      for (const [site, status] of statuses) {
        const [x, y] = zoom.toScreen(site.point);
        const cell = `${Math.round(x / PLAN.cellPixels)} ${Math.round(y / PLAN.cellPixels)}`;
        if (x > 0 && x < width && y > 0 && y < height && !cells.has(cell)) cells.set(cell, { site, status, label: site.label, x, y });
      }
      marks = [...cells.values()];
      zoom.frame.setAttribute("viewBox", `0 0 ${width} ${height}`); // so that it shrinks to fit a printed sheet
      route.setAttribute("transform", transform);
      refill(overlay, [
        ...marks.toReversed().map(({ site, status, x, y }) => svg("circle", { cx: x, cy: y, r: marks.length > 60 ? 4.5 : 7, class: TONES[status] }, svg("title", {}, site.title))),
        ...clearLabels(marks, width), ...scaleBar(zoom.scale, height), svg("text", { x: 18, y: 16 }, words("plan.north")),
      ]);
    },
  });

  // Worst first: where towers lie on one spot of the screen, the worst is drawn.
  function recolour() {
    const order = Object.keys(TONES);
    const now = listedSites(work).filter((site) => site.position).map((site) => [site, statusAt(work, site)]).sort(([, a], [, b]) => order.indexOf(a) - order.indexOf(b));
    const isSame = now.length === statuses.length && now.every(([site, status], n) => site === statuses[n][0] && status === statuses[n][1]);
    statuses = now;
    if (!isSame) zoom.redraw();
  }
  const whole = boundsOf([...stops, ...placed.map((site) => site.point)]);
  // One photo with a wild position would shrink the line to a dot, so the listed towers set the first view.
  const towers = placed.filter((site) => site.kind === "tower");
  const visited = towers.filter((site) => photosAtHome.has(site));
  const near = visited.flatMap((site) => [site.point, ...photosAtHome.get(site).filter((photo) => photo.position).map((photo) => flat(photo.position))]);
  const flown = near.length ? boundsOf(near) : stops.length ? boundsOf(stops) : whole;
  const first = near.length ? boundsOf([...near, ...towers.map((site) => site.point)]) : whole;
  const moves = { in: () => zoom.zoomBy(2), out: () => zoom.zoomBy(0.5), flight: () => zoom.show(flown), all: () => zoom.show(whole) };
  for (const each of document.querySelectorAll("#plan [data-move]")) each.addEventListener("click", moves[each.dataset.move]);
  addEventListener("edited", recolour);
  recolour();
  const fit = () => (zoom.limit(whole, 20), zoom.show(first));
  fit();
  new ResizeObserver(fit).observe($("#plan svg"));
}

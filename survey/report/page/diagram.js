// A tower's strings as they hang, with its damage. assets/layout.py has worked out where each is drawn.
const DIAGRAM = { width: 300, height: 150, margin: 24, mostPixelsAMetre: 24 };

function mountingOf(site, asset) {
  const [number, words, ...ends] = site.diagram?.strings[asset] ?? [];
  return number && { number, words, ends };
}

const spotOf = (finding) => finding.group.find((each) => each.source.spot && each.home === finding.site)?.source.spot;
const locationOf = (finding) => mountingOf(finding.site, spotOf(finding)?.[0])?.words;

function towerDiagram(site) {
  const { caption, left, right, strings } = site.diagram;
  const { width, height, margin } = DIAGRAM;
  const mountings = new Map(Object.keys(strings).map((asset) => [Number(asset), mountingOf(site, asset)]));
  const corners = [...mountings.values()].flatMap(({ ends }) => [ends.slice(0, 2), ends.slice(2)]);
  const bounds = [Math.min, Math.max].flatMap((pick) => [0, 1].map((axis) => pick(...corners.map((corner) => corner[axis]))));
  const scale = Math.min((width - 2 * margin) / (bounds[2] - bounds[0]), (height - 2 * margin) / (bounds[3] - bounds[1]), DIAGRAM.mostPixelsAMetre);
  const middle = centreOf(bounds);
  const pointOn = ({ ends: [x1, y1, x2, y2] }, along) => [width / 2 + scale * (x1 + along * (x2 - x1) - middle[0]), height / 2 + 4 + scale * (y1 + along * (y2 - y1) - middle[1])];
  const shapes = svg("g");
  const element = html("figure", { class: "diagram" },
    svg("svg", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": caption }, svg("text", { x: 6, y: 13, class: "left" }, `← ${left}`), svg("text", { x: width - 6, y: 13, class: "right" }, `${right} →`), shapes),
    html("figcaption", {}, html("p", {}, caption, " ", words("where.key")), html("ol", {}, ...[...mountings.values()].sort((a, b) => a.number - b.number).map((each) => html("li", {}, each.words)))),
  );
  const describe = () => ({
    whole: [...wholeStrings(work.countedStringsAt(site))],
    damage: (work.openAt.get(site) ?? []).filter((each) => mountings.has(spotOf(each)?.[0])).map((each) => [...spotOf(each), each.severity]),
  });
  return live(element, describe, ({ whole, damage }) => refill(shapes, [
    ...[...mountings].flatMap(([asset, mounting]) => {
      const [from, to] = [pointOn(mounting, 0), pointOn(mounting, 1)];
      const [x, y] = pointOn(mounting, 1 + 9 / (Math.hypot(to[0] - from[0], to[1] - from[1]) || 1));
      return [svg("path", { d: `M${from}L${to}`, class: whole.includes(asset) ? "" : "retake" }), svg("text", { x, y: y + 4, class: "number" }, String(mounting.number))];
    }),
    ...damage.map(([asset, along, severity]) => {
      const [cx, cy] = pointOn(mountings.get(asset), along);
      return svg("circle", { cx, cy, r: 5, class: severity });
    }),
  ]));
}

// One photo at its full resolution, with its markers.
const SMALLEST_MARKER = 14;
const viewer = { photo: null, draft: null };
const viewerZoom = new Zoom($("#viewer svg"), {
  touchAction: "none",
  takesWheel: () => true,
  onTap(point) {
    if (!marking.isOn) return;
    const string = stringAround(viewer.photo, point);
    markDamage(viewer.photo, string ? discAround(point, string) : around(point, 40 / viewerZoom.scale), string);
  },
  draw(transform) {
    if (!viewer.photo) return;
    const onScreen = (box) => [...viewerZoom.toScreen(box), ...viewerZoom.toScreen(box.slice(2))];
    const marker = (box, kind, title) => {
      const drawn = longSide(onScreen(box)) < 2 * SMALLEST_MARKER ? around(centreOf(onScreen(box)), SMALLEST_MARKER) : onScreen(box);
      return svg("g", {}, outline(drawn, kind), svg("text", { x: drawn[0], y: drawn[1] - 6 }, title));
    };
    $("#viewer .images").setAttribute("transform", transform);
    refill($("#viewer .markers"), [
      ...stringsOf(viewer.photo).filter((each) => work.checkOf(each) !== "rejected").map((each) => outline(onScreen(each.box), "string")),
      ...(viewer.photo.others ?? []).map(([title, box]) => marker(box, "string", title)),
      ...damageOn(viewer.photo).map((each) => marker(each.source.box, "damage", each.info.title)),
      viewer.draft && outline(onScreen(viewer.draft)),
    ]);
  },
});

function openViewer(photo, box = wholeOf(photo)) {
  viewer.photo = photo;
  $("#viewer h2").textContent = dotted(work.siteOf(photo).title, photoTitle(photo));
  // The reduced copy shows while the large one loads.
  refill($("#viewer .images"), [...new Set([addressOf(photo), sharpestOf(photo)])].map((href) => image(href, wholeOf(photo))));
  if (!$("#viewer").open) {
    $("#viewer .tools").prepend($("#marking"));
    $("#viewer").append($("#notice"));
    $("#viewer").showModal();
  }
  viewerZoom.limit(wholeOf(photo), 8);
  viewerZoom.show(box);
}

function viewNeighbour(by) {
  const own = work.photosAt(work.siteOf(viewer.photo)).filter((photo) => photo.stem);
  openViewer(own.at((own.indexOf(viewer.photo) + by) % own.length));
}

const viewerLink = (title, drawn, photo, box) => html("button", { class: "view", "aria-label": title, click: () => openViewer(photo, box) }, drawn);

// While marking, the mouse drags a box. Fingers always pan and zoom, and mark with a tap.
function dragBox(start) {
  if (!marking.isOn || start.pointerType === "touch" || start.button) return;
  start.stopImmediatePropagation();
  const [from, dragging] = [viewerZoom.pointAt(start), new AbortController()];
  const listen = (name, listener) => addEventListener(name, listener, { signal: dragging.signal });
  const end = () => {
    viewer.draft = null;
    dragging.abort();
    viewerZoom.redraw();
  };
  listen("pointermove", (event) => {
    const to = viewerZoom.pointAt(event);
    viewer.draft = [Math.min, Math.max].flatMap((pick) => [pick(from[0], to[0]), pick(from[1], to[1])]);
    viewerZoom.redraw();
  });
  listen("pointerup", () => {
    if (viewer.draft && longSide(viewer.draft) * viewerZoom.scale > TAP_PIXELS) markDamage(viewer.photo, viewer.draft);
    end();
  });
  listen("pointercancel", end);
}

const VIEWER_KEYS = {
  "+": () => viewerZoom.zoomBy(1.5),
  "=": () => viewerZoom.zoomBy(1.5),
  "-": () => viewerZoom.zoomBy(1 / 1.5),
  0: () => viewerZoom.show(wholeOf(viewer.photo)),
  arrowleft: () => viewerZoom.panBy(-0.15, 0),
  arrowright: () => viewerZoom.panBy(0.15, 0),
  arrowup: () => viewerZoom.panBy(0, -0.15),
  arrowdown: () => viewerZoom.panBy(0, 0.15),
  j: () => viewNeighbour(1),
  k: () => viewNeighbour(-1),
};

$("#viewer svg").addEventListener("pointerdown", dragBox, true);
for (const each of document.querySelectorAll("#viewer [data-key]")) each.addEventListener("click", VIEWER_KEYS[each.dataset.key]);
$("#close").addEventListener("click", () => $("#viewer").close());
$("#viewer").addEventListener("close", () => {
  if ($("#viewer").open) return;
  viewer.photo = null;
  $("#marking-home").append($("#marking"));
  document.body.append($("#notice"));
  if (marking.isOn && page.filters.view !== "strings") setMarking(false);
});
addEventListener("edited", () => viewerZoom.redraw());

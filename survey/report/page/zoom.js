// Panning and zooming by mouse and touch. Panzoom reads the gestures, and `draw` draws the view in the screen's pixels.
const TAP_PIXELS = 6;

class Zoom {
  #gesture = { fingers: new Set(), isTap: false };

  constructor(frame, { draw, onTap, touchAction, takesWheel }) {
    Object.assign(this, { frame, draw });
    this.panzoom = Panzoom(frame.appendChild(svg("g")), { canvas: true, cursor: "", touchAction, setTransform: () => this.redraw() });
    const gesture = this.#gesture;
    const listeners = {
      pointerdown: (event) => {
        Object.assign(gesture, { isTap: gesture.fingers.add(event.pointerId).size === 1, x: event.clientX, y: event.clientY });
        // Panzoom adds to the scale in a pinch, so the step must grow with it.
        this.panzoom.setOptions({ step: this.scale * 0.6 });
      },
      pointermove: (event) => (gesture.isTap &&= Math.hypot(event.clientX - gesture.x, event.clientY - gesture.y) <= TAP_PIXELS),
      click: once((event) => gesture.isTap && onTap(this.pointAt(event))),
      wheel: (event) => takesWheel(event) && this.panzoom.zoomWithWheel(event, { step: 0.7 }),
    };
    for (const [name, listener] of Object.entries(listeners)) frame.addEventListener(name, listener, { capture: true, passive: false });
    for (const name of ["pointerup", "pointercancel"]) addEventListener(name, (event) => gesture.fingers.delete(event.pointerId), true);
  }

  get scale() {
    return this.panzoom.getScale();
  }

  get size() {
    return [this.frame.clientWidth, this.frame.clientHeight];
  }

  toScreen = ([x, y]) => [(x + this.panzoom.getPan().x) * this.scale, (y + this.panzoom.getPan().y) * this.scale];
  scaleFor = ([x1, y1, x2, y2]) => Math.min(this.size[0] / (x2 - x1), this.size[1] / (y2 - y1));

  pointAt({ clientX, clientY }) {
    const [{ left, top }, { x, y }] = [this.frame.getBoundingClientRect(), this.panzoom.getPan()];
    return [(clientX - left) / this.scale - x, (clientY - top) / this.scale - y];
  }

  redraw() {
    this.draw(`translate(${this.toScreen([0, 0])}) scale(${this.scale})`);
  }

  limit(whole, maxScale) {
    this.panzoom.setOptions({ minScale: Math.min(this.scaleFor(whole), maxScale) / 1.5, maxScale });
  }

  show(box) {
    this.panzoom.zoom(this.scaleFor(box));
    const [startX, startY] = centreOf(box).map((value, axis) => this.size[axis] / 2 / this.scale - value);
    this.panzoom.setOptions({ startX, startY }); // where it pans to by itself, just after it is made
    this.panzoom.pan(startX, startY);
    this.redraw();
  }

  zoomBy(factor) {
    const { left, top, width, height } = this.frame.getBoundingClientRect();
    this.panzoom.zoomToPoint(this.scale * factor, { clientX: left + width / 2, clientY: top + height / 2 });
  }

  panBy(right, down) {
    this.panzoom.pan((-right * this.size[0]) / this.scale, (-down * this.size[1]) / this.scale, { relative: true });
  }
}

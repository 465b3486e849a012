// Zooming, moving and pointing in the timelines, by mouse, touch and keyboard.

const SHORTEST_DRAG = 4;
const POINTING_SLACK = 2;

const windowLength = () => plot.to - plot.from;
const timePerPixel = () => windowLength() / currentWindow().pixels;
const timeAt = (clientX) => plot.from + (clientX - plot.ruler.getBoundingClientRect().left) * timePerPixel();
const inWindow = (time) => time >= plot.from && time <= plot.to;

function zoom(factor, around = plot.from + windowLength() / 2) {
  const length = Math.max(SHORTEST_WINDOW, windowLength() * factor);
  setWindow(around - ((around - plot.from) * length) / windowLength(), length);
}

const move = (time) => setWindow(plot.from + time, windowLength());

function showTip(content, x, y) {
  const tip = byId("tip");
  tip.hidden = !content;
  if (!content) return;
  fill(tip, content).style.left = 0;
  tip.style.left = `${Math.max(0, Math.min(x + 12, document.documentElement.clientWidth - tip.offsetWidth - 8))}px`;
  tip.style.top = `${Math.max(0, y - tip.offsetHeight - 12)}px`;
}

/** Moves the cursor to a time, or with null takes it away. */
function pointAt(time) {
  plot.cursor.hidden = time === null;
  if (time === null) showTip(null);
  else plot.cursor.style.left = `${pixelsOf(currentWindow(), time, time)[0]}px`;
  for (const row of plot.rows.values()) row.point(time);
}

/** The launch that the keyboard last went to, as {row, index}. */
let visited = null;

/** Zooms to the next or the previous launch, in the order of their starts and then of their lanes. */
function visitLaunch(direction) {
  const rows = [...plot.rows.values()].filter((row) => row.lane?.kind === "launches");
  const place = ({ row, index }) => [row.lane.starts[index], rows.indexOf(row), index];
  const order = (a, b) => direction * (a[0] - b[0] || a[1] - b[1] || a[2] - b[2]);
  const resumes = rows.includes(visited?.row) && inWindow(place(visited)[0]);
  const here = resumes ? place(visited) : [direction > 0 ? plot.from - 1 : plot.to + 1, 0, 0];
  let next = null;
  for (const row of rows) {
    for (let index = 0; index < row.lane.starts.length; index++) {
      const there = place({ row, index });
      if (order(there, here) > 0 && (!next || order(there, place(next)) < 0)) next = { row, index };
    }
  }
  if (!next) return;
  visited = next;
  const { row, index } = next;
  const length = row.lane.lengths[index];
  const middle = row.lane.starts[index] + length / 2;
  const shown = length ? 4 * length : windowLength();
  setWindow(middle - shown / 2, shown);
  row.node.scrollIntoView({ block: "nearest" });
  pointAt(middle);
  showTip(describeSlice(row.lane, index), plot.cursor.getBoundingClientRect().left, row.node.getBoundingClientRect().top);
}

const KEYS = {
  "+": () => zoom(0.5),
  "=": () => zoom(0.5),
  "-": () => zoom(2),
  ArrowLeft: () => move(-windowLength() / 4),
  ArrowRight: () => move(windowLength() / 4),
  0: () => setWindow(plot.view.start, Infinity),
  n: () => visitLaunch(1),
  p: () => visitLaunch(-1),
  Escape() {},
};

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || !Object.hasOwn(KEYS, event.key)) return;
  event.preventDefault();
  pointAt(null);
  KEYS[event.key]();
}

function onWheel(event) {
  const zooming = event.ctrlKey || event.metaKey;
  if (!zooming && Math.abs(event.deltaX) <= Math.abs(event.deltaY)) return;
  event.preventDefault();
  pointAt(null);
  if (zooming) zoom(2 ** (event.deltaY / 200), Math.max(plot.from, timeAt(event.clientX)));
  else move(event.deltaX * timePerPixel());
}

/** Where the pointer went down, as {x, time, moves, lane}. */
let drag = null;

const draggedTimes = (event) =>
  [drag.time, Math.min(Math.max(timeAt(event.clientX), plot.from), plot.to)].sort((a, b) => a - b);

function onPointerDown(event) {
  const time = timeAt(event.clientX);
  if (event.button !== 0 || !inWindow(time) || event.target.closest(".notes")) return;
  drag = { x: event.clientX, time, moves: event.shiftKey, lane: plot.rows.get(event.target.closest(".row"))?.lane };
  byId("plot").setPointerCapture(event.pointerId);
}

function onPointerMove(event) {
  const time = timeAt(event.clientX);
  pointAt(inWindow(time) && !drag ? time : null);
  if (drag?.moves) {
    move(drag.time - time);
  } else if (drag) {
    const [left, width] = pixelsOf(currentWindow(), ...draggedTimes(event));
    plot.selection.hidden = false;
    Object.assign(plot.selection.style, { left: `${left}px`, width: `${width}px` });
  } else if (inWindow(time)) {
    const row = plot.rows.get(event.target.closest(".row"));
    showTip(row?.describe(time, POINTING_SLACK * timePerPixel()), event.clientX, event.clientY);
  }
}

/** A drag zooms to its span, and a click to the launch or range under it. */
function zoomToChosen(event) {
  if (Math.abs(event.clientX - drag.x) >= SHORTEST_DRAG) {
    const [from, to] = draggedTimes(event);
    setWindow(from, to - from);
  } else if (drag.lane) {
    const index = stretchAt(drag.lane, drag.time, POINTING_SLACK * timePerPixel());
    const length = drag.lane.lengths[index];
    if (length > 0) setWindow(drag.lane.starts[index] - length / 4, 1.5 * length);
  }
}

function onDragEnd(event) {
  if (drag && !drag.moves && event.type === "pointerup") zoomToChosen(event);
  drag = null;
  plot.selection.hidden = true;
}

function startNavigation() {
  const listeners = {
    keydown: onKey, wheel: onWheel, dblclick: KEYS[0],
    pointerdown: onPointerDown, pointermove: onPointerMove, pointerup: onDragEnd, pointercancel: onDragEnd,
    pointerleave: () => pointAt(null), blur: () => pointAt(null),
  };
  for (const [type, listener] of Object.entries(listeners)) byId("plot").addEventListener(type, listener, { passive: false });
  for (const button of byId("zoom").children) button.addEventListener("click", KEYS[button.dataset.key]);
}

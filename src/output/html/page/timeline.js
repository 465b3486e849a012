// Lays out one view of the timelines, and draws the rows that are on the screen.

const PIXELS_A_TICK = 130;
const MOST_PINNED_LANES = 10;
const SHORTEST_WINDOW = 100;

const timelines = JSON.parse(byId("timeline-data").textContent);

const plot = {
  view: null,
  from: 0,
  to: 1,
  rows: new Map(),
  onScreen: new Set(),
  ruler: element("div", { class: "ruler", "aria-hidden": true }),
  cursor: element("div", { class: "cursor", hidden: "" }),
  selection: element("div", { class: "selection", hidden: "" }),
  frameRequest: 0,
};

const currentWindow = () => ({ from: plot.from, to: plot.to, pixels: Math.max(1, plot.ruler.clientWidth) });

function drawRuler(window) {
  const { from, to, pixels } = window;
  const roughly = Math.max(1, ((to - from) * PIXELS_A_TICK) / pixels);
  const power = 10 ** Math.floor(Math.log10(roughly));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= 0.75 * roughly);
  const largest = Math.max(Math.abs(from), Math.abs(to));
  const ticks = [];
  for (let time = Math.ceil(from / step) * step; time < to - step / 3; time += step) {
    ticks.push(element("span", { style: `left: ${pixelsOf(window, time, time)[0]}px` }, formatInstant(time, step, largest)));
  }
  fill(plot.ruler, ticks);
  byId("window").value = `${formatLength(to - from)} from ${formatInstant(from, step / 10, largest)}`;
}

/** Scrolling and resizing often ask for what a row already shows. */
function drawRow(row, window) {
  const wanted = JSON.stringify(window);
  if (row.shows !== wanted) row.draw(window);
  row.shows = wanted;
}

function drawPlot() {
  cancelAnimationFrame(plot.frameRequest);
  plot.frameRequest = requestAnimationFrame(() => {
    const window = currentWindow();
    drawRuler(window);
    for (const row of plot.onScreen) drawRow(row, window);
  });
}

/** Keeps the window inside the view. */
function setWindow(from, length) {
  const { start, end } = plot.view;
  length = Math.min(Math.max(length, SHORTEST_WINDOW), end - start);
  plot.from = Math.min(Math.max(from, start), end - length);
  plot.to = plot.from + length;
  drawPlot();
}

const screenWatcher = new IntersectionObserver((changes) => {
  const window = currentWindow();
  for (const { target, isIntersecting } of changes) {
    const row = plot.rows.get(target);
    if (!row) continue;
    plot.onScreen[isIntersecting ? "add" : "delete"](row);
    if (isIntersecting) drawRow(row, window);
  }
}, { rootMargin: "300px" });

function trackHeading(track) {
  const facts = [`${plural(track.samples, "sample")}${track.interval > 0 ? `, every ${formatLength(track.interval)}` : ""}`];
  if (track.set_apart) facts.push(`${formatCount(track.set_apart)} more left out for other contexts' work`);
  const bins = track.bins.lengths.length;
  if (bins < track.samples) facts.push(`drawn in ${plural(bins, "bin")} that keep the extremes`);
  return element("h3", {}, `${track.title} `, muted(facts.join(" · ")));
}

/** Series that are estimated for one reason, or have one note, are named together. */
function seriesNotes({ tracks }) {
  const remarks = tracks.flatMap((track) => track.series).flatMap(({ name, mean, notes }) => [
    ...(stateOf(mean) === "estimated" ? [{ name, subject: "~ estimated", note: summary.notes[mean.note] }] : []),
    ...notes.map((message) => ({ name, subject: "note on", note: { message } })),
  ]);
  return groupBy(remarks, ({ note }) => note.message).map((group) =>
    showNote(`${group[0].subject} ${someOf([...new Set(group.map(({ name }) => name))])}:`, "remark", group[0].note));
}

function showLegend({ tracks }) {
  const entry = (colour, look, title) => element("span", {}, swatch(colour, look), title);
  const shaded = Object.entries(SHADES).filter(([kind]) => tracks.some((track) => track.shades[kind].lengths.length));
  const allSeries = tracks.flatMap((track) => track.series);
  fill(byId("legend"),
    tracks.length > 0 && [entry("accent", "", "mean"), entry("accent", "faint", "lowest to highest")],
    shaded.map(([, { colour, hatched, title }]) => entry(colour, hatched ? "hatched" : "faint", title)),
    allSeries.some((series) => series.means?.includes(null)) &&
      entry("missing", "hatched", "no value: a counter was not read, or the formula divides by zero"));
}

function layOutView() {
  const { tracks } = plot.view;
  const lanes = groupBy(plot.view.lanes, (lane) => lane.title).flatMap((group) =>
    group.map((lane, index) => Object.assign(lane, { continues: index > 0 })));
  for (const row of plot.rows.values()) row.close();
  plot.rows.clear();
  plot.onScreen.clear();
  screenWatcher.disconnect();
  const place = (row) => {
    plot.rows.set(row.node, row);
    screenWatcher.observe(row.node);
    return row.node;
  };
  fill(byId("plot"),
    element("div", { class: "ruler-frame" }, plot.ruler),
    tracks.map((track) => [trackHeading(track), track.series.map((series) => place(seriesRow(track, series)))]),
    lanes.length > 0 && element("div", { class: lanes.length <= MOST_PINNED_LANES ? "lanes pinned" : "lanes" },
      lanes.map((lane) => place(laneRow(lane)))),
    element("div", { class: "overlay" }, plot.cursor, plot.selection));
}

function showView(view) {
  plot.view = view;
  const lists = [...view.lanes, ...view.tracks.flatMap((track) => [track.bins, ...Object.values(track.shades)])]
    .filter((list) => unpackTimes(list) > 0);
  // Colours go by first use, which must not depend on the window.
  for (const lane of view.lanes) Object.values(lane.names ?? {}).forEach(rangeColour);
  view.start = lists.reduce((start, list) => Math.min(start, list.starts[0]), Infinity);
  view.end = lists.reduce((end, list) => Math.max(end, list.ends.at(-1)), view.start + SHORTEST_WINDOW);
  fill(byId("origin"), prose(view.origin));
  showLegend(view);
  fill(byId("series-notes"), seriesNotes(view));
  layOutView();
  const { steps } = summary;
  if (steps?.step_seconds && view === timelines.views[0]) setWindow(steps.start / NANOSECOND, (steps.end - steps.start) / NANOSECOND);
  else setWindow(view.start, Infinity);
}

function startTimelines() {
  const { views } = timelines;
  if (!views.length) {
    fill(byId("timelines"), element("h2", {}, "Timelines"), element("p", { class: "empty" },
      "This recording has no samples and no times of launches. ", code("warpmeter record -- PROGRAM"), " takes both."));
    return;
  }
  const chooser = fill(byId("view"), views.map((view) => element("option", {}, view.title)));
  chooser.hidden = views.length === 1;
  chooser.addEventListener("change", () => showView(views[chooser.selectedIndex]));
  showView(views[0]);
  new ResizeObserver(drawPlot).observe(plot.ruler);
  document.addEventListener("themechange", layOutView);
  startNavigation();
}

// One row of a timeline for each series: its figures, and its chart over the shades.

/** As --axis in timeline.css. */
const AXIS_WIDTH = 76;
const SHADES = {
  gap: { title: "gap in the samples", colour: "gap", hatched: true },
  other: { title: "other contexts' time", colour: "other" },
  straddling: { title: "across a context switch", colour: "straddling" },
};

function drawShades(chart, track, window, holes) {
  const { ctx: pen, chartArea: area } = chart;
  const fillAll = (style, times) => {
    pen.beginPath();
    for (const [start, end] of times) {
      const [left, width] = pixelsOf(window, start, end);
      pen.rect(area.left + left, area.top, width, area.bottom - area.top);
    }
    pen.fillStyle = style;
    pen.fill();
  };
  pen.save();
  for (const [kind, shade] of Object.entries(track.shades)) {
    const { colour, hatched } = SHADES[kind];
    const times = [];
    forEachPixel(shade, window, (first, past) => times.push([shade.starts[first], shade.ends[past - 1]]));
    fillAll(paint(colour, hatched ? 0.12 : 0.25), times);
    if (hatched && times.length) fillAll(hatching(pen, colour), times);
  }
  if (holes.length) fillAll(hatching(pen, "missing"), holes);
  pen.restore();
}

function createSeriesChart(canvas, series, drawBehind) {
  const suspect = stateOf(series.mean) === "suspect";
  const colour = suspect ? "suspect" : "accent";
  Object.assign(canvas, { width: canvas.parentNode.clientWidth, height: canvas.parentNode.clientHeight });
  return new Chart(canvas, {
    type: "line",
    data: {
      datasets: [
        {
          data: [], borderWidth: 1, borderColor: paint(colour), borderDash: suspect ? [4, 3] : [],
          fill: "origin", backgroundColor: paint(colour, 0.1),
        },
        { data: [], borderWidth: 0.75, borderColor: paint(colour, 0.5), fill: "+1", backgroundColor: paint(colour, 0.3) },
        { data: [], borderWidth: 0 },
      ],
    },
    options: {
      parsing: false,
      events: [],
      responsive: false,
      layout: { autoPadding: false, padding: { top: 2, bottom: 2 } },
      elements: { point: { radius: 0 }, line: { borderJoinStyle: "bevel" } },
      plugins: { legend: { display: false }, tooltip: { enabled: false } },
      scales: {
        x: { type: "linear", display: false },
        y: {
          beginAtZero: true,
          // The axis stays put while the window moves.
          suggestedMax: series.peak > 0 ? series.peak : 1,
          afterFit: (axis) => { axis.width = AXIS_WIDTH; },
          ticks: {
            maxTicksLimit: 4,
            font: { size: 10 },
            callback: (value) => formatTick(value, /^(%|s|B|B\/s|Hz|W)$/.test(series.unit) ? series.unit : ""),
          },
        },
      },
    },
    plugins: [{ id: "shades", beforeDatasetsDraw: drawBehind }],
  });
}

function seriesFigures(series) {
  const { mean, unit, total, peak } = series;
  if (trustedNumber(mean) === null) return element("div", {}, showValue(mean, unit));
  const about = stateOf(mean) === "estimated" ? "~" : "";
  const typical = total === null ? `mean ${about}${formatQuantity(trustedNumber(mean), unit)}` : `total ${about}${formatQuantity(total, unit)}`;
  return muted(`${typical} · peak ${about}${formatQuantity(peak, unit)}`);
}

function readSeries(track, series, time) {
  const index = stretchAt(track.bins, time);
  if (index < 0) return Object.entries(track.shades).some(([, shade]) => stretchAt(shade, time) >= 0) ? "no sample" : "";
  if (series.means[index] === null) return "no value";
  const text = formatQuantity(series.means[index], series.unit);
  if (stateOf(series.mean) === "suspect") return `suspect ${text}`;
  if (series.highs?.[index] > series.lows?.[index]) return `mean ${text}, peak ${formatQuantity(series.highs[index], series.unit)}`;
  return series.total === null ? text : `${text} a sample`;
}

function describeShade(track, time, slack) {
  for (const [kind, shade] of Object.entries(track.shades)) {
    const index = stretchAt(shade, time, slack);
    if (index < 0) continue;
    const count = shade.counts?.[index] ?? 1;
    const cause = track.causes[shade.labels[index]];
    return [
      element("strong", {}, SHADES[kind].title),
      kind === "gap" && cause ? `: ${cause}` : null,
      element("div", {}, muted(`${count > 1 ? `${formatCount(count)} times in ` : ""}${formatLength(shade.lengths[index])}`)),
    ];
  }
  return null;
}

/** Like every row, it is {node, draw(window), point(time), describe(time, slack), close()}. */
function seriesRow(track, series) {
  const state = stateOf(series.mean);
  const canvas = element("canvas", { role: "img", "aria-label": `${series.name} over time` });
  const frame = state !== "missing" && element("div", { class: "frame" }, canvas);
  const readout = element("output", { "aria-live": "off" });
  let chart = null;
  let drawn = null;
  return {
    node: element("div", { class: "row series" },
      element("div", { class: "label" }, element("strong", {}, breakable(series.name)), seriesFigures(series), frame && readout),
      element("div", {}, frame, (state === "missing" || state === "suspect") &&
        element("ul", { class: "notes" }, showNote(`${state}:`, state, summary.notes[series.mean.note])))),
    draw(window) {
      if (!frame) return;
      const { low, mean, high, holes } = thinSeries(track.bins, series, window);
      drawn = { window, holes };
      chart ??= createSeriesChart(canvas, series, (self) => drawShades(self, track, drawn.window, drawn.holes));
      [mean, high, low].forEach((line, index) => { chart.data.datasets[index].data = line; });
      Object.assign(chart.options.scales.x, { min: window.from, max: window.to });
      if (chart.width !== frame.clientWidth) chart.resize(frame.clientWidth, frame.clientHeight);
      else chart.update();
    },
    point(time) {
      if (frame) readout.value = time === null ? "" : readSeries(track, series, time);
    },
    describe: (time, slack) => describeShade(track, time, slack),
    close: () => chart?.destroy(),
  };
}

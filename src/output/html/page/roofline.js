// Each kernel's rate of work against its work per byte of DRAM traffic, under the device's roofs.

const PRECISIONS = {
  tensor: { title: "Tensor", colour: "colour-2", shape: "rectRot" },
  fp16: { title: "FP16", colour: "colour-3", shape: "triangle" },
  fp32: { title: "FP32", colour: "colour-0", shape: "circle" },
  fp64: { title: "FP64", colour: "colour-1", shape: "rect" },
};

const NAMED_MARKS = 6;

const roofline = summary.roofline;
const computeRoofs = Object.keys(PRECISIONS).filter((precision) => roofline.roofs[precision] !== null);

/** The most that work of this precision and intensity can reach, or null. */
function roofAbove({ precision, x }) {
  const { dram_bandwidth: bandwidth, [precision]: peak } = roofline.roofs;
  return bandwidth === null || peak === null ? null : Math.min(peak, bandwidth * x);
}

function decadesAround(numbers) {
  const powers = numbers.map(Math.log10);
  return {
    min: 10 ** Math.floor(powers.reduce((a, b) => Math.min(a, b)) - 0.2),
    max: 10 ** Math.ceil(powers.reduce((a, b) => Math.max(a, b)) + 0.2),
  };
}

function logAxis(title, unit, range) {
  const ticks = [];
  for (let power = Math.round(Math.log10(range.min)); power <= Math.round(Math.log10(range.max)); power++) {
    ticks.push({ value: 10 ** power });
  }
  return {
    type: "logarithmic",
    ...range,
    title: { display: true, text: title },
    afterBuildTicks: (axis) => { axis.ticks = ticks; },
    ticks: { callback: (value) => formatTick(value, unit), maxRotation: 0 },
  };
}

function roofDatasets(across) {
  const bandwidth = roofline.roofs.dram_bandwidth;
  const line = (label, colour, ...data) => ({
    label, data, showLine: true, borderWidth: 2, pointStyle: "line", pointRadius: 0, pointHitRadius: 0,
    borderColor: paint(colour), order: 1,
  });
  const flat = computeRoofs.map((precision) => {
    const { title, colour } = PRECISIONS[precision];
    const y = roofline.roofs[precision];
    const ridge = bandwidth === null ? across.min : y / bandwidth;
    return line(`${title} ${formatQuantity(y, "FLOP/s")}`, colour, { x: ridge, y }, { x: across.max, y });
  });
  if (bandwidth === null) return flat;
  const last = flat.length ? Math.max(...flat.map((roof) => roof.data[0].x)) : across.max;
  const slope = [across.min, last].map((x) => ({ x, y: x * bandwidth }));
  return [line(`DRAM ${formatQuantity(bandwidth, "B/s")}`, "muted", ...slope), ...flat];
}

const radiusOf = (point) => 4 + 12 * Math.sqrt(point.share ?? 0);

function pointDatasets(points) {
  return groupBy(points, (point) => point.precision).map((data) => {
    const { title, colour, shape } = PRECISIONS[data[0].precision];
    const radii = data.map(radiusOf);
    return {
      label: `mostly ${title}`, data, pointStyle: shape, pointRadius: radii, pointHoverRadius: radii,
      backgroundColor: paint(colour, 0.55), borderColor: paint(colour),
    };
  });
}

function describePoint(point) {
  const roof = roofAbove(point);
  const about = point.estimated ? "~" : "";
  return `${summary.names[point.kernel].short}: ${about}${formatQuantity(point.y, "FLOP/s")} at ` +
    `${about}${formatQuantity(point.x, "")} FLOP/B${roof === null ? "" : `, ${formatShare(point.y / roof)} of its roof`}`;
}

/** Names the kernels that take the most time, where the name covers no earlier one. */
function nameMarks({ ctx: pen, scales, chartArea }, points) {
  const taken = [];
  pen.save();
  pen.font = `12px ${Chart.defaults.font.family}`;
  pen.textBaseline = "middle";
  Object.assign(pen, { fillStyle: paint("text"), strokeStyle: paint("card"), lineWidth: 4, lineJoin: "round" });
  for (const point of points.slice(0, NAMED_MARKS)) {
    const name = summary.names[point.kernel].bare;
    const { width } = pen.measureText(name);
    const y = scales.y.getPixelForValue(point.y) + radiusOf(point) + 9;
    const left = Math.max(chartArea.left, Math.min(scales.x.getPixelForValue(point.x) - width / 2, chartArea.right - width));
    if (taken.some((box) => Math.abs(box.y - y) < 14 && left < box.right && box.left < left + width)) continue;
    taken.push({ left, right: left + width, y });
    pen.strokeText(name, left, y);
    pen.fillText(name, left, y);
  }
  pen.restore();
}

function drawRoofline(points) {
  const bandwidth = roofline.roofs.dram_bandwidth;
  const peaks = computeRoofs.map((precision) => roofline.roofs[precision]);
  const ridges = bandwidth === null ? [] : peaks.map((peak) => peak / bandwidth);
  const across = decadesAround([...points.map((point) => point.x), ...ridges, 1]);
  const roofs = roofDatasets(across);
  const up = decadesAround([...points, ...roofs.flatMap((roof) => roof.data)].map((point) => point.y));
  Chart.getChart("roofline-chart")?.destroy();
  new Chart("roofline-chart", {
    type: "scatter",
    data: { datasets: [...pointDatasets(points), ...roofs] },
    options: {
      scales: { x: logAxis("FLOP per byte of DRAM traffic", "", across), y: logAxis("Rate of work", "FLOP/s", up) },
      plugins: {
        legend: { labels: { usePointStyle: true } },
        tooltip: {
          filter: (item) => "kernel" in item.raw,
          callbacks: { title: () => "", label: (item) => describePoint(item.raw) },
        },
      },
    },
    plugins: [{ id: "names", afterDatasetsDraw: (chart) => nameMarks(chart, points) }],
  });
}

function listKernels(heading, lines) {
  return lines.length > 0 && element("details", { class: "muted" }, element("summary", {}, heading),
    element("ul", {}, lines.map((line) => element("li", {}, line))));
}

function rooflineNotes(points) {
  const advise = (...text) => element("p", { class: "empty" }, text);
  const command = code("warpmeter stat -m @roofline -- PROGRAM");
  if (roofline.lacking.length) {
    return advise(`A roofline needs ${allOf(roofline.lacking)}, which this recording lacks. Run `, command, ".");
  }
  const absent = Object.keys(PRECISIONS).filter((precision) => !roofline.counted.includes(precision));
  const leftOut = roofline.left_out.map(({ kernel, why }) => `${summary.names[kernel].short}: ${why}`);
  return [
    (!computeRoofs.length || roofline.roofs.dram_bandwidth === null) && advise(
      "Roofs are lacking, as this recording does not give its device's clocks and sizes. ", command, " stores them."),
    absent.length > 0 && advise(`${allOf(absent.map((precision) => PRECISIONS[precision].title))} work was not ` +
      "counted, so a kernel that does any lies too low and too far left. ", command, " counts all that the chip can."),
    points.length > 0 && muted("A mark's size is its kernel's share of the time. The tensor roof is for dense FP16 or BF16."),
    listKernels(`${plural(points.length, "kernel")} drawn`, points.map(describePoint)),
    listKernels(`${plural(leftOut.length, "kernel")} not drawn`, leftOut),
  ];
}

function startRoofline() {
  const points = roofline.points.map((point) => ({ ...point, x: point.flops / point.bytes, y: point.flops / point.seconds }));
  fill(byId("roofline-notes"), rooflineNotes(points));
  byId("roofline-frame").hidden = !points.length;
  if (!points.length) return;
  byId("roofline-chart").setAttribute("aria-label", `Roofline of ${plural(points.length, "kernel")}, listed below`);
  drawRoofline(points);
  document.addEventListener("themechange", () => drawRoofline(points));
}

// One row of a timeline for each lane of launches or NVTX ranges.

const NARROWEST_LABEL = 28;

function sliceLook(lane, index) {
  const label = lane.labels[index];
  if (lane.kind === "ranges") return { short: lane.names[label], bare: lane.names[label], colour: rangeColour(lane.names[label]) };
  return { ...summary.names[label], colour: kernelColour(label) };
}

function drawLane(canvas, lane, window) {
  const height = canvas.clientHeight;
  canvas.width = window.pixels * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = `11px ${Chart.defaults.font.family}`;
  pen.textBaseline = "middle";
  const isRange = lane.kind === "ranges";
  forEachPixel(lane, window, (first, past) => {
    let longest = first;
    for (let i = first; i < past; i++) if (lane.lengths[i] > lane.lengths[longest]) longest = i;
    const { bare, colour } = sliceLook(lane, longest);
    const [left, width] = pixelsOf(window, lane.starts[first], lane.ends[past - 1]);
    const count = lane.counts?.[longest] ?? 1;
    pen.clearRect(left, 0, 1, height);
    pen.fillStyle = paint(colour, isRange ? 0.35 : 1);
    pen.fillRect(left, 0, width > 4 ? width - 1 : width, height);
    if (width < NARROWEST_LABEL) return;
    pen.save();
    pen.beginPath();
    pen.rect(left, 0, width - 4, height);
    pen.clip();
    pen.fillStyle = paint(isRange ? "text" : "on-colour");
    pen.fillText(count > 1 ? `${formatCount(count)} ${lane.kind}` : bare, left + 4, height / 2 + 1);
    pen.restore();
  });
}

function describeSlice(lane, index) {
  const count = lane.counts?.[index] ?? 1;
  const length = lane.lengths[index];
  const when = `${length ? formatLength(length) : "length unknown"}, from ${formatInstant(lane.starts[index], length / 10)}`;
  return [
    count > 1 && `${formatCount(count)} ${lane.kind}, of which the longest is `,
    element("strong", {}, sliceLook(lane, index).short),
    element("div", {}, muted(when)),
  ];
}

function laneRow(lane) {
  const canvas = element("canvas", { role: "img", "aria-label": lane.title });
  return {
    node: element("div", { class: "row lane" },
      element("div", { class: "label", title: lane.title }, lane.continues ? null : lane.title), canvas),
    lane,
    draw: (window) => drawLane(canvas, lane, window),
    point() {},
    describe(time, slack) {
      const index = stretchAt(lane, time, slack);
      return index < 0 ? null : describeSlice(lane, index);
    },
    close() {},
  };
}

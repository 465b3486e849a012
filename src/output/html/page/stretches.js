// Stretches of time, in order and not overlapping: samples, launches, ranges and shades. Times are
// nanoseconds from the origin. A window is {from, to, pixels}.

/** The page stores each stretch as the pause before it and its length. Gives their count. */
function unpackTimes(stretches) {
  const count = stretches.lengths.length;
  stretches.starts = new Float64Array(count);
  stretches.ends = new Float64Array(count);
  for (let i = 0, time = 0; i < count; i++) {
    stretches.starts[i] = time += stretches.pauses[i];
    stretches.ends[i] = time += stretches.lengths[i];
  }
  return count;
}

function firstEndingAfter({ ends }, time) {
  let low = 0;
  for (let high = ends.length; low < high;) {
    const middle = (low + high) >>> 1;
    if (ends[middle] > time) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** The index of the stretch that holds a time, or else of one within `slack` of it, or -1. */
function stretchAt(stretches, time, slack = 0) {
  const index = firstEndingAfter(stretches, time);
  if (stretches.starts[index] <= time + slack) return index;
  return slack && stretches.ends[index - 1] >= time - slack ? index - 1 : -1;
}

/** Calls visit(first, past) for each run of stretches in the window that fits one pixel, and for
 * each stretch that is wider. */
function forEachPixel(stretches, { from, to, pixels }, visit) {
  const { starts, ends } = stretches;
  const pixel = (to - from) / pixels;
  for (let first = firstEndingAfter(stretches, from - 1), past; starts[first] <= to; first = past) {
    for (past = first + 1; ends[past] - starts[first] <= pixel;) past++;
    visit(first, past);
  }
}

/** A series as steps of its lowest, mean and highest value in each pixel, so that no peak is lost.
 * The lowest and highest are left out where they never differ from the mean. The lines break
 * wherever there is no value, and `holes` are the samples that lack one. */
function thinSeries(bins, series, window) {
  const { means, lows = means, highs = means } = series;
  const lines = { low: [], mean: [], high: [] };
  const holes = [];
  const halfPixel = (window.to - window.from) / window.pixels / 2;
  let drawnUpTo = Infinity;
  let hasSpread = false;
  forEachPixel(bins, window, (first, past) => {
    const [start, end] = [Math.max(bins.starts[first], window.from), Math.min(bins.ends[past - 1], window.to)];
    let [low, high, sum, weight] = [Infinity, -Infinity, 0, 0];
    for (let i = first; i < past; i++) {
      if (means[i] === null) continue;
      low = Math.min(low, lows[i]);
      high = Math.max(high, highs[i]);
      sum += means[i] * (bins.lengths[i] || 1);
      weight += bins.lengths[i] || 1;
    }
    if (!weight) {
      holes.push([start, end]);
      return;
    }
    const isDense = past - first > 1 && Math.abs(start - drawnUpTo) <= halfPixel;
    for (const [line, y] of [[lines.low, low], [lines.mean, sum / weight], [lines.high, high]]) {
      if (start - drawnUpTo > halfPixel) line.push({ x: drawnUpTo, y: NaN });
      // Where the line goes on, one point is enough for a pixel.
      if (!isDense) line.push({ x: start, y });
      line.push({ x: Math.max(end, start + halfPixel), y });
    }
    drawnUpTo = end;
    hasSpread ||= low < high;
  });
  return { ...lines, ...(hasSpread ? {} : { low: [], high: [] }), holes };
}

/** The left edge and the width of a time in a window, in whole pixels. Nothing is too short to see. */
function pixelsOf({ from, to, pixels }, start, end) {
  const scale = pixels / (to - from);
  const left = Math.min(pixels - 1, Math.max(0, Math.floor((start - from) * scale)));
  return [left, Math.max(1, Math.min(pixels, Math.floor((end - from) * scale)) - left)];
}

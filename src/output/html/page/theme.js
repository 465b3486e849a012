// Light or dark, and which colour stands for what.

const PALETTE_SIZE = 8;
const VERDICT_COLOURS = {
  dram: "colour-0", l2: "colour-7", l1: "colour-7", memory: "colour-7", tensor: "colour-2", fp32: "colour-5",
  too_small: "colour-1", uneven: "colour-1", latency: "colour-4", copies: "colour-6", unknown: "colour-rest",
};

const verdictColour = (verdict) => VERDICT_COLOURS[verdict.code] ?? "colour-3";
const paletteColour = (index) => `colour-${index % PALETTE_SIZE}`;

/** The kernels that take the most time each have a colour, the same in every part of the page. */
function kernelColour(kernel) {
  const rank = summary.longest.indexOf(kernel);
  return rank >= 0 ? paletteColour(rank) : "colour-rest";
}

const rangeColours = new Map();

/** Ranges that differ only in their numbers, as "step 1" and "step 2" do, share a colour. */
function rangeColour(name) {
  const stem = name.replace(/\d+/g, "");
  if (!rangeColours.has(stem)) rangeColours.set(stem, paletteColour(rangeColours.size));
  return rangeColours.get(stem);
}

const resolvedColours = new Map();

/** A colour of theme.css, for a canvas. */
function paint(colour, opacity = 1) {
  if (!resolvedColours.has(colour)) {
    resolvedColours.set(colour, getComputedStyle(document.documentElement).getPropertyValue(`--${colour}`).trim());
  }
  return resolvedColours.get(colour) + Math.round(opacity * 255).toString(16).padStart(2, "0");
}

function hatching(context, colour) {
  const tile = element("canvas", { width: 6, height: 6 });
  const pen = tile.getContext("2d");
  pen.strokeStyle = paint(colour, 0.7);
  pen.moveTo(0, 6);
  pen.lineTo(6, 0);
  pen.stroke();
  return context.createPattern(tile, "repeat");
}

function setTheme(dark) {
  document.documentElement.dataset.theme = dark ? "dark" : "light";
  byId("theme").textContent = dark ? "Light" : "Dark";
  resolvedColours.clear();
  Chart.defaults.color = paint("muted");
  Chart.defaults.borderColor = paint("rule");
  document.dispatchEvent(new Event("themechange"));
}

function startTheme() {
  Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;
  Chart.defaults.animation = false;
  Chart.defaults.maintainAspectRatio = false;
  const screenIsDark = matchMedia("(prefers-color-scheme: dark)");
  screenIsDark.addEventListener("change", () => setTheme(screenIsDark.matches));
  byId("theme").addEventListener("click", () => setTheme(document.documentElement.dataset.theme !== "dark"));
  setTheme(screenIsDark.matches);
}

// Numbers in base units, written as the terminal's table writes them.

const PREFIXES = ["n", "µ", "m", "", "k", "M", "G", "T", "P", "E"];
const NO_PREFIX = PREFIXES.indexOf("");
const NANOSECOND = 1e-9;

function formatQuantity(value, unit) {
  // A small value must not look like a zero.
  if (unit === "%") return value > 0 && value < 0.05 ? "<0.1%" : `${value.toFixed(value === 0 ? 0 : 1)}%`;
  let prefix = NO_PREFIX;
  if (unit === "s") for (; value !== 0 && Math.abs(value) < 0.9995 && prefix > 0; prefix--) value *= 1000;
  else for (; Math.abs(value) >= 999.5 && prefix < PREFIXES.length - 1; prefix++) value /= 1000;
  const size = Math.abs(value);
  const number = (prefix === NO_PREFIX && Number.isInteger(value)) || size < 0.9995
    ? Number(value.toPrecision(3))
    : value.toFixed(size < 9.995 ? 2 : size < 99.95 ? 1 : 0);
  const isSymbol = unit === "s" || /^[A-Z]/.test(unit);
  return isSymbol ? `${number} ${PREFIXES[prefix]}${unit}` : `${number}${PREFIXES[prefix]} ${unit}`.trimEnd();
}

/** Without trailing zeros, for an axis. */
const formatTick = (value, unit) =>
  unit === "%" ? `${Number(value.toPrecision(3))}%` : formatQuantity(value, unit).replace(/\.0+(?!\d)|(\.\d*[1-9])0+/, "$1");

const formatCount = (count) => count.toLocaleString("en-US");
const formatShare = (share) => formatQuantity(100 * share, "%");
const formatLength = (nanoseconds) => formatQuantity(nanoseconds * NANOSECOND, "s");
const plural = (count, one, many = `${one}s`) => `${formatCount(count)} ${count === 1 ? one : many}`;

/** A time in nanoseconds, in the unit that suits `largest` and with the digits that `step` needs. */
function formatInstant(time, step, largest = Math.abs(time)) {
  const prefix = Math.min(NO_PREFIX, Math.max(0, Math.floor(Math.log10(largest) / 3)));
  const unit = 1000 ** prefix;
  const decimals = Math.min(3 * prefix, Math.max(0, Math.ceil(Math.log10(unit / step) - 1e-9)));
  return `${(time / unit).toFixed(decimals)} ${PREFIXES[prefix]}s`;
}

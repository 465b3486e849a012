// The ranks of a job: which is the slowest, and by how much.

const MOST_RANK_BARS = 16;

function showRank(rank, slowest) {
  if (rank.work === null) return [element("span", {}, rank.name), element("span", {}), element("span", { class: "missing" }, "missing")];
  const colour = rank === slowest ? "colour-1" : "colour-0";
  return [
    element("span", {}, rank.name),
    element("div", { class: "shares" }, element("span", { style: `${toned(colour)}; width: ${100 * (rank.work / slowest.work || 0)}%` })),
    element("span", {}, formatQuantity(rank.work, "s"),
      rank.communication > 0 && muted(` and ${formatQuantity(rank.communication, "s")} in communication`)),
  ];
}

function describeImbalance({ imbalance, culprits }, slowest) {
  const excesses = culprits.map(({ kernel, seconds }, index) =>
    [index ? ", " : " It loses most in ", code(summary.names[kernel].bare), ` (+${formatQuantity(seconds, "s")})`]);
  return element("p", {}, "The slowest is ", element("strong", {}, slowest.name),
    `, with ${formatShare(imbalance)} more time in kernels than the mean.`, excesses, excesses.length > 0 && ".");
}

function startRanks() {
  const { ranks } = summary;
  if (ranks.items.length < 2) return;
  const ordered = [...ranks.items].sort((a, b) => (b.work ?? -1) - (a.work ?? -1));
  const [slowest] = ordered;
  const bars = (some) => element("div", { class: "ranks" }, some.map((rank) => showRank(rank, slowest)));
  const rest = ordered.slice(MOST_RANK_BARS);
  fill(byId("ranks"),
    element("h3", {}, plural(ordered.length, "rank")),
    ranks.imbalance !== null && describeImbalance(ranks, slowest),
    bars(ordered.slice(0, MOST_RANK_BARS)),
    rest.length > 0 && element("details", {}, element("summary", {}, `${formatCount(rest.length)} more`), bars(rest)));
}

// One item's scorecard, from its rows of a shard.

const THIN_YEARS = " Years with few of its ratings are not drawn.";
let trendChart = null;

function renderScorecard({ items: [item], years, aspects, quotes }) {
  const quoteOn = (aspect, polarity) =>
    quotes.find((quote) => quote.aspect === aspect && quote.polarity === polarity);
  const chart = years.length > 1 && element("div.chart");
  byId("scorecard").replaceChildren(
    element(
      "div",
      element("h3.name", item.name, item.is_closed && element("span.badge.bad", "Closed")),
      element("p.caption", [item.place, `id ${item.item_id}`].filter(Boolean).join(" · ")),
      standing(item),
      aspects.length
        ? [managerAdvice(aspects, quoteOn), aspectsAgainstPeers(aspects, quoteOn)]
        : element("p.lacking", "Its reviews say too little about any aspect for advice."),
      chart && [element("h4", "Rating by year"), element("p.caption", trendInWords(item), THIN_YEARS), chart],
    ),
  );
  trendChart?.then((drawn) => drawn.finalize());
  trendChart = chart ? drawTrend(chart, years) : null;
}

function standing(item) {
  const tile = (value, label) => element("div", element("dt", label), element("dd", value));
  const compared = item.peers > 0 && item.peer_rating !== null;
  return element(
    "dl.tiles",
    tile(`${item.rating.toFixed(1)} ★`, `from ${counted(item.reviews, "rating")}`),
    compared && tile(`${item.peer_rating.toFixed(1)} ★`, `for its peers: ${item.peer_group}`),
    compared && tile(`No. ${item.peer_rank}`, `of ${(item.peers + 1).toLocaleString("en")} in that group`),
    item.trend && tile(capitalized(item.trend), `since ${item.since}`),
  );
}

function managerAdvice(aspects, quoteOn) {
  const column = (advice, heading, polarity, otherwise) => {
    const points = aspects
      .filter((row) => row.advice === advice)
      .sort((a, b) => a.priority - b.priority)
      .map((row) => {
        const quote = quoteOn(row.aspect, polarity);
        const peers = row.peer_share === null ? "" : `, against ${percent(row.peer_share)} for peers`;
        const facts = `${percent(row.share)} positive in ${counted(row.mentions, "review")}${peers}`;
        const name = element("strong", capitalized(row.aspect));
        return element("li", name, " ", element("span.quiet", facts), quote && quotation(quote));
      });
    const body = points.length ? element("ol.advice", points) : element("p.quiet", otherwise);
    return element(`div.${advice}`, element(`h5.says-${polarity}`, heading), body);
  };
  return element(
    "div",
    element("h4", "Advice to its manager"),
    element(
      "div.grid",
      column("fix", "Fix first", "negative", "Nothing is clearly below the peers' standard."),
      column("strength", "Keep and promote", "positive", "Nothing stands out above its peers."),
    ),
  );
}

function aspectsAgainstPeers(aspects, quoteOn) {
  const placed = (selector, property, share) => {
    const node = element(selector);
    node.style[property] = percent(share);
    return node;
  };
  const rows = aspects.map((row) => {
    const known = row.peer_share !== null;
    const colour = known && row.share < row.peer_share ? "negative" : "positive";
    const moving = row.trend && row.trend !== "steady";
    const line = [
      element(
        "span.aspect",
        capitalized(row.aspect),
        " ",
        element("span.quiet", counted(row.mentions, "review")),
        moving && element(`span.badge.${row.trend === "improving" ? "good" : "bad"}`, row.trend),
      ),
      element(
        "span.bar",
        placed(`i.${colour}`, "width", row.share),
        known && placed("b", "left", row.peer_share),
      ),
      element("span.n", percent(row.share), element("span.quiet", ` peers ${percent(row.peer_share)}`)),
    ];
    const said = ["positive", "negative"].map((side) => quoteOn(row.aspect, side)).filter(Boolean);
    return said.length
      ? element("details", element("summary.versus", line), said.map(quotation))
      : element("div.versus", line);
  });
  const help =
    "A bar is the share of opinions that are positive, and is orange where it falls short of " +
    "the peers' black mark. Open a row for quotes.";
  return element("div", element("h4", "Aspects against its peers"), element("p.caption", help), rows);
}

function trendInWords(item) {
  if (!item.trend) return "It has too few recent or earlier ratings to speak of a trend.";
  const verdict = item.trend === "steady" ? "a change that may be chance" : "a larger change than chance explains";
  return (
    `It averaged ${item.earlier_rating.toFixed(2)} stars before ${item.since} and ` +
    `${item.recent_rating.toFixed(2)} since, ${verdict}.`
  );
}

function drawTrend(container, years) {
  const spec = embedded("trend-chart");
  const [own, peers] = spec.data.values.map((point) => point.series);
  spec.data.values = [
    ...years.map((row) => ({ x: row.year, y: row.rating, series: own })),
    ...years.map((row) => ({ x: row.year, y: row.peer_rating, series: peers })),
  ].filter((point) => point.y !== null);
  return drawChart(container, spec);
}

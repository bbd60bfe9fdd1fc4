// The sample users' recommendations, with their reasons.

function renderUser({ rating, liked, topics, offers }) {
  const listed = (names) => new Intl.ListFormat("en").format(names);
  const habits = [
    `Gives ${rating.toFixed(1)} stars on average.`,
    liked?.length && `Liked ${listed(liked)}.`,
    topics?.length && `Writes most about ${listed(topics)}.`,
  ];
  byId("offers").replaceChildren(
    element("p", habits.filter(Boolean).join(" ")),
    element("ol.offers", offers.map(offerCard)),
  );
}

function offerCard(offer) {
  const name = element(offer.reviews ? "a" : "span", offer.name);
  if (offer.reviews) name.href = `#item=${encodeURIComponent(offer.item_id)}`;
  const others = offer.reviews
    ? ` Others give it ${offer.item_rating.toFixed(1)}, in ${counted(offer.reviews, "rating")}.`
    : "";
  const column = (polarity, heading) => {
    const reasons = offer.reasons.filter((reason) => reason.polarity === polarity);
    const points = element("ul.advice", reasons.map(reasonPoint));
    return reasons.length && element("div", element(`h4.says-${polarity}`, heading), points);
  };
  return element(
    "li.card.panel",
    element("h3", name, element("span.badge.good", `${percent(offer.p_like)} likely to like it`)),
    element("p.caption", `This reviewer would give about ${offer.rating.toFixed(1)} stars.${others}`),
    offer.reasons.length && element("div.grid", column("positive", "Try"), column("negative", "Avoid")),
  );
}

function reasonPoint(reason) {
  const facts =
    reason.share !== null && `${percent(reason.share)} positive in ${counted(reason.mentions, "review")}`;
  const name = element("strong", capitalized(reason.aspect));
  return element("li", name, " ", element("span.quiet", facts), reason.quote && quotation(reason));
}

if (byId("user")) {
  const users = embedded("sample-users");
  const show = () => renderUser(users[byId("user").selectedIndex]);
  byId("user").addEventListener("change", show);
  show();
}

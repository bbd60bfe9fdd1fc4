"use strict";
// Building blocks of the page. Text from the data only ever becomes a text node, never markup.

const byId = (id) => document.getElementById(id);
const embedded = (id) => JSON.parse(byId(id).textContent);
const percent = (share) => (share === null ? "–" : `${Math.round(100 * share)}%`);
const capitalized = (text) => text.charAt(0).toUpperCase() + text.slice(1);
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** An element from "tag.class.class" and its children; empty ones are left out. */
function element(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes);
  node.append(...children.flat().filter(Boolean));
  return node;
}

/** A reviewer's sentence, with the aspect's term and the opinion on it highlighted. */
function quotation({ quote, term, opinion, polarity }) {
  const escaped = [term, opinion]
    .filter(Boolean)
    .sort((a, b) => b.length - a.length)
    .map((words) => words.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  const whole = new RegExp(`(?<![\\p{L}\\p{N}])(${escaped.join("|")})(?![\\p{L}\\p{N}])`, "iu");
  const parts = escaped.length ? quote.split(whole) : [quote];
  const marked = parts.map((part, index) => (index % 2 ? element("mark", part) : part));
  return element(`blockquote.on-${polarity}`, marked);
}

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

/** The [start, end] of each place where the words stand whole in the text. */
function placesOf(words, text) {
  if (!words) return [];
  const escaped = words.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  const whole = new RegExp(`(?<![\\p{L}\\p{N}])${escaped}(?![\\p{L}\\p{N}])`, "giu");
  return [...text.matchAll(whole)].map((match) => [match.index, match.index + match[0].length]);
}

/** A reviewer's sentence, with the aspect's term and the opinion nearest to it highlighted. */
function quotation({ quote, term, opinion, polarity }) {
  const [named] = placesOf(term, quote);
  const gap = ([start, end]) => (named ? Math.max(start - named[1], named[0] - end) : 0);
  const [judged] = placesOf(opinion, quote)
    .filter((place) => gap(place) >= 0)
    .sort((a, b) => gap(a) - gap(b));
  const cuts = [named, judged].filter(Boolean).flat().sort((a, b) => a - b);
  const parts = [0, ...cuts].map((start, index) => quote.slice(start, cuts[index]));
  const marked = parts.map((part, index) => (index % 2 ? element("mark", part) : part));
  return element(`blockquote.on-${polarity}`, marked);
}

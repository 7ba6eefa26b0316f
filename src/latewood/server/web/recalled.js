// A recollection, line for line as a model reads it. Each line opens its source, and can say why it was chosen.

import { openSources } from "./conversation.js";
import { h } from "./dom.js";
import { percent, t, term } from "./words.js";

// The ranker has some sixty signals. A reader is better served by their families, of which the first match counts.
const FAMILIES = [
  ["neighbours", /_(before|after|around|in_session|in_window|carried)$|^answers$/],
  ["words", /^words/],
  ["meaning", /^(meaning|cosine|like_the_best)/],
  ["date", /date|^timed/],
  ["speaker", /speaker|^assistant/],
  ["personal", /^(states_facts|first_person|opinion)$/],
  ["fresh", /^(recent|retention)$/],
  ["form", /^/],
];
const REASONS_SHOWN = 2;
const MARKED = /(\[\d{4}[-.\d]*\]|\(outdated since [-\d]+\))/;

export function recalled(found, { explained }) {
  const items = new Map(found.items.map((item) => [`${item.at.slice(0, 10)} ${item.text}`, item]));
  let day;
  const rows = found.text.split("\n").map((text) => {
    const item = items.get(`${day} ${text}`);
    if (item) return line(item, explained, item === found.items[0]);
    day = text.slice(0, 10);
    return h("div.day", h("span.exact", text));
  });
  return h("div.recalled", rows);
}

/** Sets apart the notes that Latewood puts into a quotation. */
export function marked(text) {
  return text.split(MARKED).map((piece, n) => {
    if (n % 2 === 0) return piece;
    return h(piece.startsWith("[") ? "span.resolved" : "span.outdated", piece);
  });
}

function line(item, explained, isBest) {
  return h(
    "button.line",
    { type: "button", class: isBest && "best", onclick: () => openSources(item.sources) },
    h("span.exact", marked(item.text)),
    explained && h("span.why", { title: figures(item) }, reasons(item)),
  );
}

function reasons(item) {
  // A derived line has one reason and no shares.
  if (!("retention" in item.signals)) return h("span.reason.derived", term("why", Object.keys(item.signals)[0]));
  const shares = {};
  for (const [name, share] of Object.entries(item.signals)) {
    const [family] = FAMILIES.find(([, pattern]) => pattern.test(name));
    if (name !== "base") shares[family] = (shares[family] ?? 0) + share;
  }
  const helping = Object.entries(shares).filter(([, share]) => share >= 0.05);
  const strongest = helping.sort((a, b) => b[1] - a[1]).slice(0, REASONS_SHOWN);
  if (!strongest.length) return h("span.reason", t("why.room"));
  return strongest.map(([family, share]) => h("span.reason", t(`why.${family}`), h("b", `+${share.toFixed(1)}`)));
}

function figures(item) {
  const signals = Object.entries(item.signals).map(([name, share]) => `${name} ${share.toFixed(2)}`);
  return `${t("why.figures", { score: item.score.toFixed(2), kept: percent(item.retention) })}\n${signals.join(", ")}`;
}

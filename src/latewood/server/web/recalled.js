// A recollection, line for line as a model reads it. Each line opens its source, and can say why it was chosen.

import { openSources } from "./conversation.js";
import { h } from "./dom.js";
import { percent, t, term } from "./words.js";

// The ranker has some eighty signals. A reader is better served by their families, of which the first match counts.
const FAMILIES = [
  ["neighbours", /_(before|after|around|in_session|in_window|carried|nearby)$|^answers$/],
  ["words", /^words|^follows_a_name$/],
  ["meaning", /^(meaning|cosine|similarity|like_the_best|answer|clause)/],
  ["date", /date|^timed/],
  ["speaker", /speaker|^assistant/],
  ["personal", /^(states_facts|first_person|opinion|has_clause)$|^binding/],
  ["fresh", /^(recent|retention)$/],
  ["form", /^/],
];
const REASONS_SHOWN = 2;
const MARKED = /(\[\d{4}[-.\d]*\]|\(outdated since [-\d]+\))/;

export function recalled(found, { explained }) {
  const rows = [];
  // An item may have several lines, so the longest that fits is the one.
  const items = found.items.toSorted((a, b) => b.text.length - a.text.length);
  for (let rest = `${found.text}\n`, day; rest.trim(); ) {
    const fits = (item) => rest.startsWith(`${item.text}\n`) && (!day || item.at.startsWith(day));
    const item = items.find(fits);
    const text = item?.text ?? rest.slice(0, rest.indexOf("\n"));
    if (!item) day = text.slice(0, 10);
    rows.push(item ? line(item, explained, item === found.items[0]) : h("div.day", h("span.exact", text)));
    rest = rest.slice(text.length + 1);
  }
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
  const stated = ["asked_for", "constraint", "successor"].find((name) => name in item.signals);
  if (stated) return h("span.reason.derived", term("why", stated));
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
  const shown = { score: item.score.toFixed(2), relevance: percent(item.relevance), kept: percent(item.retention) };
  return `${t("why.figures", shown)}\n${signals.join(", ")}`;
}

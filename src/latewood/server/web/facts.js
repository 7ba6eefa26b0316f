// Facts: current and closed, a page at a time, on one axis of time.

import { get, session } from "./api.js";
import { fill, h } from "./dom.js";
import { factDetails, heldFor, isMoment } from "./fact.js";
import { icon } from "./icons.js";
import { empty, field, heading, loader, noMessages, pager } from "./parts.js";
import { DAY, t, wall, when } from "./words.js";

const PAGE = 30;
const TYPING_MILLISECONDS = 250;
const MOST_TICKS = 5;

export async function factsView() {
  if (!session.user.messages) return [heading("facts"), noMessages()];
  const chosen = (session.kept.facts ??= { containing: "", history: true, offset: 0 });
  const region = h("section", { tabindex: -1 });
  const load = loader(region);
  const show = (change) => load(() => page({ ...Object.assign(chosen, change) }, show));

  let timer;
  const search = (event) => {
    clearTimeout(timer);
    timer = setTimeout(() => show({ containing: event.target.value.trim(), offset: 0 }), TYPING_MILLISECONDS);
  };
  const toggle = (event) => show({ history: event.target.checked, offset: 0 });
  const words = h("input", { type: "search", value: chosen.containing, maxlength: 256, autocomplete: "off" });
  words.oninput = search;
  const filters = h(
    "div.row",
    field(t("facts.search"), words),
    h("label.check", h("input", { type: "checkbox", checked: chosen.history, onchange: toggle }), t("facts.history")),
  );
  await show();
  return [heading("facts", filters), region];
}

async function page(chosen, show) {
  const { offset } = chosen;
  const found = await get("facts", { ...chosen, newest_first: true, limit: PAGE + 1 });
  // An erasure may have emptied the last page.
  if (!found.length && offset) return page({ ...chosen, offset: offset - PAGE }, show);
  if (!found.length) return empty(chosen.containing ? "facts.noMatch" : "facts.none");
  const facts = found.slice(0, PAGE);
  const axis = axisOf(facts);
  const turn = (to) => () => show({ offset: to }).then(() => scrollTo(0, 0));
  // A fact stands beside the one that it replaced.
  const kinds = Map.groupBy(facts, (fact) => `${fact.subject}\n${fact.relation}`);
  const ticks = axis.ticks.map((tick) => h("span", { "--from": axis.share(tick) }, when(tick, axis.format)));
  const key = h("div.legend", h("span.current", t("facts.current")), h("span.closed", t("facts.closed")));
  return [
    h(
      "div.card.facts",
      h("div.axis", { "aria-hidden": "true" }, key, h("div.ticks", ticks)),
      [...kinds.values()].flat().map((fact) => row(fact, axis)),
    ),
    (offset > 0 || found.length > PAGE) &&
      pager(
        `${offset + 1} – ${offset + facts.length}`,
        [t("facts.newer"), offset ? turn(offset - PAGE) : null],
        [t("facts.older"), found.length > PAGE ? turn(offset + PAGE) : null],
      ),
  ];
}

/** It ends a little after the last change and not today, or an old history would be squeezed into a corner. */
function axisOf(facts) {
  const times = facts.flatMap((fact) => [fact.valid_from, fact.valid_until].filter(Boolean).map(wall));
  const length = Math.max(4 * DAY, Math.max(...times) - Math.min(...times));
  const [start, end] = [Math.min(...times) - 0.06 * length, Math.min(...times) + 1.2 * length];
  const [year, month, day] = new Date(start).toISOString().slice(0, 10).split("-").map(Number);
  const scales = [
    [1100, 365, "year", (n) => Date.UTC(year + n)],
    [90, 30, "shortMonth", (n) => Date.UTC(year, month - 1 + n)],
    [0, 1, "dayOnly", (n) => Date.UTC(year, month - 1, day + n)],
  ];
  const days = (end - start) / DAY;
  const [, unit, format, nth] = scales.find(([least]) => days > least);
  const step = Math.ceil(days / unit / MOST_TICKS);
  const share = (time) => (time - start) / (end - start);
  const ticks = Array.from({ length: MOST_TICKS + 1 }, (_, n) => nth(1 + n * step));
  return { format, share, ticks: ticks.filter((tick) => share(tick) > 0.04 && share(tick) < 0.91) };
}

function row(fact, axis) {
  const place = { "--from": axis.share(wall(fact.valid_from)) };
  place["--to"] = fact.valid_until ? axis.share(wall(fact.valid_until)) : 1;
  const pin = h("span.pinned", { role: "img", "aria-label": t("fact.pinned") }, icon("pin"));
  const markPin = (now) => (pin.hidden = now.strength !== null);
  const body = h("div.fact-body", { tabindex: -1 });
  const open = () => body.hasChildNodes() || fill(body, factDetails(fact, markPin));
  markPin(fact);
  return h(
    "details.fact",
    { class: fact.valid_until && "closed", ontoggle: open },
    h(
      "summary",
      h("span.names", h("span.stated", h("span", { dir: "auto" }, fact.text), pin), h("small", heldFor(fact))),
      h(
        "span.track",
        axis.ticks.map((tick) => h("i", { "--from": axis.share(tick) })),
        h("span.bar", { class: isMoment(fact) && "moment", ...place }),
      ),
    ),
    body,
  );
}

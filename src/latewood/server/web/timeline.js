// Timeline: the time tree as rings to zoom into, from years or months down to a conversation.

import { get, session } from "./api.js";
import { openSession, openSources } from "./conversation.js";
import { fill, h } from "./dom.js";
import { icon } from "./icons.js";
import { button, empty, heading, loader, noMessages, origin, pager } from "./parts.js";
import { after, lineage, readPlace, shortName, title } from "./places.js";
import { marked } from "./recalled.js";
import { disc } from "./rings.js";
import { t, when } from "./words.js";

const INSIDE = { year: "month", month: "week", week: "day", day: "session" };
const MOST_RINGS = 18;
const LINES_SHOWN = 3;

export async function timelineView(address) {
  if (!session.user.messages) return [heading("timeline"), noMessages()];
  const place = readPlace(...address);
  const span = place && { since: place.first, until: after(place) };
  const found = await get("activity", { level: place ? INSIDE[place.level] : "month", ...span });
  const periods = !place && found.length > MOST_RINGS ? years(found) : found;
  const region = h("section", { tabindex: -1 });
  const load = loader(region);
  const show = (from) => load(() => page(periods, from, place, show));
  if (periods.length) await show(Math.max(0, periods.length - MOST_RINGS));
  return [heading("timeline"), crumbs(place), periods.length ? region : empty("timeline.quiet")];
}

/** The tree ends at months. Years only keep a long history legible. */
function years(months) {
  const byYear = Map.groupBy(months, (month) => month.start.slice(0, 4));
  return [...byYear].map(([year, some]) => ({
    id: `year/${year}-01-01`,
    level: "year",
    start: `${year}-01-01`,
    messages: some.reduce((sum, month) => sum + month.messages, 0),
  }));
}

function crumbs(place) {
  const steps = [
    ["#timeline", t("timeline.all")],
    ...lineage(place).map((one) => [`#timeline/${one.level}/${one.first}`, title(one)]),
  ];
  const step = ([href, name], n) =>
    n === steps.length - 1 ? h("b", { "aria-current": "location" }, name) : [h("a", { href }, name), icon("forward")];
  return h("nav.crumbs", { "aria-label": t("timeline.place") }, steps.map(step));
}

async function page(periods, from, place, show) {
  const shown = periods.slice(from, from + MOST_RINGS);
  const { level } = shown[0];
  const span = { level, since: shown[0].start, until: shown.at(-1).end };
  const summaries = new Map((level === "year" ? [] : await get("timeline", span)).map((one) => [one.id, one]));
  const light = (n, on) => [rings[n], rows[n]].forEach((element) => element.classList.toggle("lit", on));
  const most = Math.max(...shown.map((period) => period.messages));
  const rows = shown.map((period, n) => row(period, summaries.get(period.id), most, (on) => light(n, on)));
  const bands = shown.map((period, n) => ({
    weight: period.messages,
    label: shortName(placeOf(period)),
    open: level !== "year" && !summaries.has(period.id),
    onpick: () => zoom(period),
    onhover: (on) => light(n, on),
  }));
  const { picture, rings } = disc(bands, place ? title(place) : t("timeline.all"));
  const last = periods.length - MOST_RINGS;
  const paging =
    last > 0 &&
    pager(
      t("range", { from: from + 1, to: from + shown.length, total: periods.length }),
      [t("earlier"), from > 0 ? () => show(Math.max(0, from - MOST_RINGS)) : null],
      [t("later"), from < last ? () => show(Math.min(last, from + MOST_RINGS)) : null],
    );
  const caption = h("figcaption.muted", t("timeline.caption", { unit: t(`level.${level}`) }));
  return h("div.timeline", h("figure", picture, caption), h("div", paging, h("ol.periods", rows)));
}

const placeOf = (period) => ({ level: period.level, first: period.start.slice(0, 10), start: period.start });

function zoom(period) {
  if (period.level === "session") openSession(period.session, period.start);
  else location.hash = `timeline/${period.id}`;
}

function row(period, summary, most, light) {
  const [on, off] = [() => light(true), () => light(false)];
  const head = h(
    "button.period",
    { onclick: () => zoom(period) },
    h("b", title(placeOf(period))),
    h("small", t("messages", { n: period.messages })),
    h("span.meter", { "--share": period.messages / most }),
    icon("forward"),
  );
  const handlers = { onpointerenter: on, onpointerleave: off, onfocusin: on, onfocusout: off };
  if (!summary) return h("li", handlers, head, period.level !== "year" && h("p.muted", t("timeline.open")));
  const sources = button(t("sources", { n: summary.sources.length }), () => openSources(summary.sources), "link");
  const lines = summaryLines(summary.text);
  const text = h("div.summary", lines.slice(0, LINES_SHOWN));
  const showAll = () => {
    sources.focus();
    fill(text, lines);
    rest.remove();
  };
  const rest = h("span", " · ", button(t("timeline.more", { n: lines.length - LINES_SHOWN }), showAll, "link"));
  const foot = h("small", origin(summary.origin), " · ", sources, lines.length > LINES_SHOWN && rest);
  return h("li", handlers, head, text, foot);
}

/** The lines of a week or a month open with their day, which is shown where it changes. */
function summaryLines(summary) {
  const lines = summary.split("\n").map((line) => line.match(/^(?:(\d{4}-\d\d-\d\d) )?(.*)$/s));
  return lines.map(([, day, text], n) => {
    const time = day && h("time", day !== lines[n - 1]?.[1] && when(day, "dayOnly"));
    return h("p", time, h("span", { dir: "auto" }, marked(text)));
  });
}

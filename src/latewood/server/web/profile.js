// Profile: the user and the people they mention, as of any day, with mood and follow-ups.

import { userName } from "./account.js";
import { get, post, session } from "./api.js";
import { openSources } from "./conversation.js";
import { h } from "./dom.js";
import { moodChart } from "./mood.js";
import { button, dateInput, empty, field, heading, loader, noMessages, once, origin } from "./parts.js";
import { endOfDay, t, term } from "./words.js";

const MOOD_DAYS = 60;
const [MOST_PEOPLE, MOST_FOLLOW_UPS] = [200, 20];
const CHIPS = 6;

export async function profileView() {
  if (!session.user.messages) return [heading("profile"), noMessages()];
  const chosen = (session.kept.profile ??= { subject: null, day: "" });
  const region = h("section", { tabindex: -1 });
  const load = loader(region);
  const show = (change) => load(() => page(Object.assign(chosen, change), show));
  const day = dateInput(chosen.day, () => day.validity.valid && show({ day: day.value }));
  await show();
  return [heading("profile", field(t("asOf"), day)), region];
}

async function page(chosen, show) {
  const read = (subject) => get("profile", { subject, at: endOfDay(chosen.day), mood_days: MOOD_DAYS });
  const { subject } = chosen;
  // Only the user's own profile names the others.
  const [own, other] = await Promise.all([read(null), subject && read(subject)]);
  const profile = other ?? own;
  const sections = Map.groupBy(profile.lines, (line) => line.section);
  const card = h(
    "div.card.profile-lines",
    h("h2", { dir: "auto" }, subject ?? userName(session.user)),
    h("dl", [...sections].map(([name, lines]) => [h("dt", term("section", name)), h("dd", lines.map(sentence))])),
  );
  const aside = h("div.stack", moodCard(profile.mood), followUps(profile.follow_ups, show));
  const isBlank = !profile.lines.length && !profile.mood.length;
  return [people(own.people, subject, show), isBlank ? empty("profile.none") : h("div.profile", card, aside)];
}

function people(names, subject, show) {
  const chip = (name, value) =>
    h("button", { "aria-pressed": String(value === subject), onclick: () => show({ subject: value }) }, name);
  const first = [...new Set([...names.slice(0, CHIPS), subject])].filter(Boolean);
  const rest = names.slice(CHIPS, MOST_PEOPLE).map((name) => h("option", { value: name }));
  const onchange = (event) => show({ subject: event.target.value.trim() || null });
  const placeholder = t("profile.others", { n: names.length - CHIPS });
  const find = h("input", { list: "people", placeholder, "aria-label": t("profile.find"), onchange });
  return h(
    "div.chips.people",
    { role: "group", "aria-label": t("profile.people") },
    chip(userName(session.user), null),
    first.map((name) => chip(name, name)),
    rest.length && [find, h("datalist", { id: "people" }, rest)],
  );
}

function sentence(line) {
  const title = `${origin(line.origin)} · ${t("sources", { n: line.sources.length })}`;
  return h("button.sentence", { dir: "auto", title, onclick: () => openSources(line.sources) }, line.text);
}

function moodCard(moods) {
  const chart = moods.length ? moodChart(moods) : h("p.muted", t("mood.none"));
  const isCut = moods.length === MOOD_DAYS;
  return h("div.card", h("h2", t("mood.title")), chart, isCut && h("small", t("mood.cut", { n: MOOD_DAYS })));
}

function followUps(plans, show) {
  const row = (plan) => {
    const done = (event) => once(event.currentTarget, () => post("followed-up", { facts: [plan.id] }).then(show));
    return h("li.follow-up", sentence(plan), button(t("followUps.done"), done));
  };
  const list = h("ul.plain", plans.slice(0, MOST_FOLLOW_UPS).map(row));
  return h("div.card", h("h2", t("followUps.title")), plans.length ? list : h("p.muted", t("followUps.none")));
}

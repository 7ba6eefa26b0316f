// What erasing some messages takes with it, and which closed facts it makes current again.

import { get } from "./api.js";
import { h } from "./dom.js";
import { labelledList } from "./lists.js";
import { readPlace, title } from "./places.js";
import { t, when } from "./words.js";

const item = (text) => h("li", { dir: "auto" }, text);
const person = (name) => item(name === "user" ? t("speaker.user") : name);

/** `going` is a dry run's answer. */
export async function consequences(going) {
  const given = going.feedback.length ? await get("feedback") : [];
  const questions = (ids) => given.filter((one) => ids.includes(one.id)).map((one) => item(one.question));
  const summaries = going.summaries.length && [
    h("summary.label", t("erase.summaries", { n: going.summaries.length })),
    h("small", going.summaries.map(summaryName).join(" · ")),
  ];
  return Promise.all([
    labelledList("erase.facts", going.facts, "ul", facts),
    labelledList("erase.reopened", going.reopened, "ul", facts),
    labelledList("erase.feedback", going.feedback, "ul", questions),
    labelledList("erase.profiles", going.profiles, "ul", (names) => names.map(person)),
    summaries && h("details", summaries),
  ]);
}

/** The server leaves muted facts out, so they can only be counted. */
async function facts(ids) {
  const found = await get("facts", { ids, history: true });
  const n = ids.length - found.length;
  return [...found.map((fact) => item(fact.text)), ...(n > 0 ? [h("li.muted", t("erase.mutedFacts", { n }))] : [])];
}

/** An id is "level/first day", with a session's own id after that. */
function summaryName(id) {
  const [level, first] = id.split("/");
  if (level === "session") return t("erase.session", { day: when(first, "day") });
  const place = level !== "day" && readPlace(level, first);
  return place ? title(place) : when(first, "day");
}

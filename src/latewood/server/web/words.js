// The reader's language: looking up strings, and writing numbers and dates.

import en from "./en.js";
import zh from "./zh.js";

const TABLES = { en, zh };
const FORMATS = {
  year: { year: "numeric" },
  month: { year: "numeric", month: "long" },
  shortMonth: { year: "numeric", month: "short" },
  monthOnly: { month: "short" },
  day: { year: "numeric", month: "short", day: "numeric" },
  dayOnly: { month: "short", day: "numeric" },
  weekday: { weekday: "short", month: "short", day: "numeric" },
  fullDay: { weekday: "long", year: "numeric", month: "long", day: "numeric" },
  time: { hour: "2-digit", minute: "2-digit", hourCycle: "h23" },
};

export const DAY = 86_400_000;
export const language = () =>
  (localStorage.getItem("language") ?? navigator.language).startsWith("zh") ? "zh" : "en";
export const locale = () => ({ zh: "zh-Hans", en: "en-GB" })[language()];

/** A string may hold "{name}" gaps, and be "singular|plural" by `n`. */
export function t(key, values = {}) {
  const forms = TABLES[language()][key].split("|");
  const form = values.n === 1 ? forms[0] : forms.at(-1);
  return form.replace(/\{(\w+)\}/g, (_, name) => values[name].toLocaleString(locale()));
}

/** For a word that the server chose, which the table may lack. */
export const term = (group, word) => TABLES[language()][`${group}.${word}`] ?? word;

export const percent = (share) => share.toLocaleString(locale(), { style: "percent" });

/** A time's own wall clock as UTC milliseconds, so that it reads as it was said and not in the browser's zone. */
export const wall = (iso) => Date.parse(`${iso.length > 10 ? iso.slice(0, 19) : `${iso}T00:00`}Z`);

export const isoDay = (milliseconds) => new Date(milliseconds).toISOString().slice(0, 10);

export const endOfDay = (day) => day && `${day}T23:59:59.999999`;

export function when(moment, format) {
  const date = new Date(typeof moment === "string" ? wall(moment) : moment);
  return date.toLocaleString(locale(), { ...FORMATS[format], timeZone: "UTC" });
}

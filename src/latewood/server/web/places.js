// Places in the time tree, each {level, first}: their spans, parents and names. A week ends where its month does.

import { DAY, isoDay, t, wall, when } from "./words.js";

const LEVELS = ["year", "month", "week", "day"];

/** Null for the whole history, and for an address that names no place. */
export function readPlace(level, first) {
  const isPlace = LEVELS.includes(level) && /^[1-8]\d{3}-\d\d-\d\d$/.test(first) && !Number.isNaN(wall(first));
  return isPlace ? around(level, isoDay(wall(first))) : null;
}

/** The first day that is not in it. */
export function after({ level, first }) {
  const day = new Date(wall(first));
  const nextMonth = Date.UTC(day.getUTCFullYear(), day.getUTCMonth() + 1);
  const ends = {
    year: Date.UTC(day.getUTCFullYear() + 1),
    month: nextMonth,
    week: Math.min(nextMonth, monday(first) + 7 * DAY),
    day: wall(first) + DAY,
  };
  return isoDay(ends[level]);
}

/** Its ancestors, and then itself. */
export const lineage = (place) =>
  place ? LEVELS.slice(0, LEVELS.indexOf(place.level) + 1).map((level) => around(level, place.first)) : [];

export function title(place) {
  const { level, first, start } = place;
  if (level === "session") return t("timeline.session", { time: when(start, "time") });
  if (level !== "week") return when(first, level === "day" ? "weekday" : level);
  const last = isoDay(wall(after(place)) - DAY);
  return last === first ? when(first, "dayOnly") : `${when(first, "dayOnly")} – ${when(last, "dayOnly")}`;
}

export function shortName({ level, first, start }) {
  if (level === "session") return when(start, "time");
  return when(first, { year: "year", month: "monthOnly" }[level] ?? "dayOnly");
}

function around(level, day) {
  const month = `${day.slice(0, 7)}-01`;
  const week = isoDay(Math.max(wall(month), monday(day)));
  return { level, first: { year: `${day.slice(0, 4)}-01-01`, month, week, day }[level] };
}

const monday = (day) => wall(day) - ((new Date(wall(day)).getUTCDay() + 6) % 7) * DAY;

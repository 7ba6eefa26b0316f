// Mood by day, as stems above and below a line. Each day opens what was said.

import { openSources } from "./conversation.js";
import { h } from "./dom.js";
import { t, term, wall, when } from "./words.js";

const STEPS = { ArrowLeft: "previousElementSibling", ArrowRight: "nextElementSibling" };

export function moodChart(moods) {
  const [first, last] = [moods[0], moods.at(-1)];
  const length = wall(last.day) - wall(first.day);
  const describe = (mood) => `${when(mood.day, "day")} · ${term("feeling", mood.feeling)}`;
  const reading = h("p.reading", describe(last));
  const stem = (mood) => {
    const read = () => (reading.textContent = describe(mood));
    return h("button.stem", {
      class: mood.valence < 0 && "low",
      "--at": length ? (wall(mood.day) - wall(first.day)) / length : 0.5,
      "--size": Math.abs(mood.valence),
      "aria-label": describe(mood),
      // One stop for the Tab key. The arrows go from day to day.
      tabindex: mood === last ? 0 : -1,
      onkeydown: (event) => event.key in STEPS && event.target[STEPS[event.key]]?.focus(),
      onfocus: read,
      onpointerenter: read,
      onclick: () => openSources(mood.sources),
    });
  };
  return [
    reading,
    h("div.mood", { role: "group", "aria-label": t("mood.title") }, moods.map(stem)),
    length && h("div.ends", h("small", when(first.day, "day")), h("small", when(last.day, "day"))),
  ];
}

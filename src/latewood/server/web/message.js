// One message, with its speaker and time, and whether it is muted or will expire.

import { session } from "./api.js";
import { h } from "./dom.js";
import { button } from "./parts.js";
import { DAY, t, wall, when } from "./words.js";

const MOST_CHARACTERS = 1500; // A message may be a megabyte.

export function message(one, { current = false, dated = false, muted = false, tools = [] } = {}) {
  const isLong = one.content.length > MOST_CHARACTERS;
  const text = h("p.said", { dir: "auto" }, isLong ? `${one.content.slice(0, MOST_CHARACTERS)}…` : one.content);
  const showAll = (event) => {
    text.textContent = one.content;
    event.currentTarget.remove();
  };
  const time = h("time", { datetime: one.at }, dated && `${when(one.at, "day")} `, when(one.at, "time"));
  const mark = h("span.reason.mute-mark", { hidden: !muted }, t("message.muted"));
  return h(
    "article.message",
    { class: one.role, "aria-current": current && "true" },
    h("div.byline", h("b", { dir: "auto" }, speaker(one)), time, mark, h("span.tools", tools)),
    text,
    isLong && button(t("message.all"), showAll, "link"),
    expiry(one),
  );
}

export const markMuted = (element, muted) => (element.querySelector(".mute-mark").hidden = !muted);

/** Its own time, or the end of the days that its user keeps any message, whichever comes first. */
function expiry({ at, expires }) {
  const days = session.user.keep_days;
  const end = Math.min(expires ? wall(expires) : Infinity, days ? wall(at) + days * DAY : Infinity);
  return end < Infinity && h("small.expiry", t("message.expires", { day: when(end, "day"), time: when(end, "time") }));
}

function speaker({ role, name }) {
  if (role === "user") return name ?? session.user.name ?? t("speaker.user");
  return name ? `${name} (${t("speaker.assistant")})` : t("speaker.assistant");
}

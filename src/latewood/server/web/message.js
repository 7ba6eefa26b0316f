// One message, with its speaker and time.

import { session } from "./api.js";
import { h } from "./dom.js";
import { button } from "./parts.js";
import { t, when } from "./words.js";

const MOST_CHARACTERS = 1500; // A message may be a megabyte.

export function message(one, { current = false, dated = false, tools = [] } = {}) {
  const isLong = one.content.length > MOST_CHARACTERS;
  const text = h("p.said", { dir: "auto" }, isLong ? `${one.content.slice(0, MOST_CHARACTERS)}…` : one.content);
  const showAll = (event) => {
    text.textContent = one.content;
    event.currentTarget.remove();
  };
  const time = h("time", { datetime: one.at }, dated && `${when(one.at, "day")} `, when(one.at, "time"));
  return h(
    "article.message",
    { class: one.role, "aria-current": current && "true" },
    h("div.byline", h("b", { dir: "auto" }, speaker(one)), time, h("span.tools", tools)),
    text,
    isLong && button(t("message.all"), showAll, "link"),
  );
}

function speaker({ role, name }) {
  if (role === "user") return name ?? session.user.name ?? t("speaker.user");
  return name ? `${name} (${t("speaker.assistant")})` : t("speaker.assistant");
}

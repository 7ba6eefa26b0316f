// Ask: a question, a budget and a date give the exact context that an assistant would get.

import { post, session } from "./api.js";
import { h } from "./dom.js";
import { button, dateInput, empty, field, form, heading, loader, noMessages, toast } from "./parts.js";
import { recalled } from "./recalled.js";
import { endOfDay, t } from "./words.js";

export async function askView() {
  if (!session.user.messages) return [heading("ask"), noMessages()];
  const asked = (session.kept.ask ??= { query: "", budget: 256, day: "" });
  const query = h("input", { value: asked.query, required: true, placeholder: t("ask.example.1"), dir: "auto" });
  const budget = h("input", { type: "number", value: asked.budget, min: 1, max: 8000, required: true });
  const day = dateInput(asked.day);
  const results = h("section", { tabindex: -1, "aria-live": "polite" });
  const load = loader(results);

  const anyway = button(t("ask.anyway"), () => load(() => answer({ ...asked, least: 0 })));
  const ask = () => {
    Object.assign(asked, { query: query.value, budget: budget.valueAsNumber, day: day.value });
    return load(() => answer({ ...asked }, anyway));
  };
  const example = (n) =>
    button(t(`ask.example.${n}`), () => {
      query.value = t(`ask.example.${n}`);
      return ask();
    });

  await load(async () => (asked.query ? answer(asked, anyway) : empty("ask.start", h("div.chips", [1, 2, 3].map(example)))));
  const fields = [field(t("ask.question"), query), field(t("ask.budget"), budget), field(t("asOf"), day)];
  return [heading("ask"), form("form.ask", ask, fields, h("button.primary", t("ask.submit"))), results];
}

async function answer({ query, budget, day, least }, anyway) {
  const started = performance.now();
  const found = await post("recall", { query, budget, at: endOfDay(day), min_relevance: least });
  const milliseconds = Math.round(performance.now() - started);
  if (!found.items.length) return found.plan.kind === "none" ? empty("ask.smallTalk") : empty("ask.nothing", anyway);
  const copy = () => navigator.clipboard.writeText(found.text).then(() => toast(t("ask.copied")));
  return h(
    "div.card.answer",
    h(
      "div.answer-head",
      h("h2", t("ask.context")),
      h("span.meter", { "--share": found.tokens / budget }),
      h("span.muted", t("ask.cost", { tokens: found.tokens, budget, milliseconds })),
      // Browsers offer the clipboard only over TLS or on loopback.
      navigator.clipboard && button(t("ask.copy"), copy, "quiet"),
    ),
    recalled(found, { explained: true }),
  );
}

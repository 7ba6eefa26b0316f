// One fact, opened: where it came from, how it fades, and correcting, retracting, pinning, muting or erasing it.

import { get, post } from "./api.js";
import { openSources } from "./conversation.js";
import { fill, h, svg } from "./dom.js";
import { previewErasure } from "./erase.js";
import { message } from "./message.js";
import { muteFact } from "./mutes.js";
import { button, changed, confirmation, dialog, field, form, loader, once, origin } from "./parts.js";
import { DAY, percent, t, when } from "./words.js";

const QUOTED = 2;
const [WIDTH, HEIGHT] = [280, 72];
const [READ_CHECKS, CHECK_MILLISECONDS] = [10, 400];

export const isMoment = (fact) => ["event", "plan"].includes(fact.relation) && !fact.valid_until;

export function heldFor(fact) {
  const from = when(fact.valid_from, "day");
  if (fact.valid_until) return `${from} – ${when(fact.valid_until, "day")}`;
  return isMoment(fact) ? from : t("fact.since", { from });
}

/** `onChange` gets the fact as it stands after a pin. */
export function factDetails(fact, onChange) {
  const quotes = h("div.quotes", { tabindex: -1 });
  loader(quotes)(async () => {
    const { items } = await get("messages", { ids: fact.sources.slice(-QUOTED) });
    return items.map((one) => message(one, { dated: true }));
  });
  const fading = h("figure.fading");
  const pin = button("", () =>
    once(pin, async () => {
      await post("pin", { facts: [fact.id], pinned: fact.strength !== null });
      [fact = fact] = await get("facts", { ids: [fact.id], history: true });
      draw();
      onChange(fact);
    }),
  );
  const draw = () => {
    fill(fading, retention(fact));
    pin.textContent = t(fact.strength === null ? "fact.unpin" : "fact.pin");
  };
  draw();
  const sources = button(t("sources", { n: fact.sources.length }), () => openSources(fact.sources), "link");
  return [
    h("div", quotes, h("small", origin(fact.origin), " · ", sources)),
    fading,
    h(
      "div.actions",
      button(t("fact.correct"), () => correct(fact)),
      button(t("fact.retract"), () => retract(fact)),
      pin,
      button(t("fact.mute"), () => muteFact(fact)),
      button(t("fact.erase"), () => previewErasure({ facts: [fact.id] }), "warning"),
    ),
  ];
}

/** exp(-t/strength), from when it was last said or recalled until somewhat past today. */
function retention(fact) {
  const strength = fact.strength ?? Infinity;
  const age = Math.max(0, (Date.now() - Date.parse(fact.refreshed_at)) / DAY);
  const days = Math.max(1.25 * age, fact.strength ? 2 * strength : 1);
  const at = (day) => [(WIDTH * day) / days, HEIGHT * (1 - Math.exp(-day / strength))];
  const line = `M${Array.from({ length: 61 }, (_, n) => at(days * (n / 60) ** 2)).join("L")}`;
  const [cx, cy] = at(age);
  const caption = fact.strength === null ? t("fact.neverFades") : t("fact.kept", { kept: percent(fact.retention) });
  return [
    h("figcaption", caption),
    svg(
      "svg",
      { viewBox: `-6 -6 ${WIDTH + 12} ${HEIGHT + 12}`, "aria-hidden": "true" },
      svg("path.area", { d: `${line}V${HEIGHT}H0Z` }),
      svg("path.curve", { d: line }),
      svg("circle", { cx, cy, r: 4 }),
    ),
    h("small", t("fact.refreshed", { day: when(fact.refreshed_at, "day") })),
  ];
}

function correct(fact) {
  const text = h("textarea", { rows: 3, required: true, autofocus: true, placeholder: t("correct.example") });
  const save = h("button.primary", t("correct.submit"));
  const submit = () =>
    once(save, async () => {
      await post("messages", { messages: text.value, replaces: [fact.id] });
      await untilRead();
      changed(t("correct.closed"));
    });
  const body = form(
    "form.dialog-body",
    submit,
    h("blockquote", { dir: "auto" }, fact.text),
    field(t("correct.label"), text),
    h("p.muted", t("correct.text")),
    h("div.actions", button(t("cancel"), () => box.close()), save),
  );
  const box = dialog("small", t("correct.title"), body);
}

function retract(fact) {
  confirmation("retract", { quote: fact.text, kind: "danger" }, async () => {
    await post("retract", { facts: [fact.id] });
    changed(t("retract.done"));
  });
}

/** The old fact closes at once. The new words are read in the background, so this waits a little for that. */
async function untilRead() {
  for (let check = 0; check < READ_CHECKS && (await get("status")).pending_jobs; check++) {
    await new Promise((resolve) => setTimeout(resolve, CHECK_MILLISECONDS));
  }
}

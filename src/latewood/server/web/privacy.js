// Privacy: erasing or muting a topic, the list of mutes, and how long messages are kept.

import { get, post, session } from "./api.js";
import { openSources } from "./conversation.js";
import { h } from "./dom.js";
import { previewTopic } from "./erase.js";
import { lift } from "./mutes.js";
import { button, changed, confirmation, field, form, heading, once } from "./parts.js";
import { DAY, t, when } from "./words.js";

const MOST_DAYS = 36_500;

export async function privacyView() {
  const mutes = await get("mutes");
  return [heading("privacy"), h("div.data", h("div.stack", topicCard(), mutesCard(mutes)), keepCard())];
}

function topicCard() {
  const limits = { required: true, pattern: ".*\\S.*", maxlength: 256 };
  // Some browsers send what is typed to a spelling service.
  const about = h("input", { ...limits, spellcheck: "false", placeholder: t("topic.example"), dir: "auto" });
  const find = h("button.primary", t("topic.find"));
  return h(
    "div.card",
    h("h2", t("topic.title")),
    h("p.muted", t("topic.text")),
    form("form.row", () => previewTopic(about.value.trim()), field(t("topic.label"), about), find),
  );
}

function mutesCard(mutes) {
  const row = (mute) => {
    const [name, count] = [mute.about ?? t("mutes.single"), t("messages", { n: mute.messages.length })];
    const onclick = (event) => once(event.currentTarget, () => lift(mute));
    const shown = mute.messages.length ? button(count, () => openSources(mute.messages), "link") : count;
    return h(
      "li",
      h("span.names", h("b", { dir: "auto" }, name), h("small", shown)),
      h("button", { "aria-label": t("mutes.liftOne", { about: name }), onclick }, t("mutes.lift")),
    );
  };
  const list = mutes.length ? h("ul.plain.mutes", mutes.map(row)) : h("p", t("mutes.none"));
  return h("div.card", h("h2", t("mutes.title")), h("p.muted", t("mutes.text")), list);
}

function keepCard() {
  const kept = session.user.keep_days;
  const days = h("input", { type: "number", value: kept, min: 1, max: MOST_DAYS, required: true });
  const save = async (n) => {
    await post("users", { keep_days: n });
    session.kept = {};
    changed(standing(n));
  };
  const ask = () => {
    const n = days.valueAsNumber;
    const cut = new Date(Date.now() - n * DAY);
    const day = when(cut - cut.getTimezoneOffset() * 60_000, "day");
    confirmation("keep.confirm", { kind: "danger", values: { n, day } }, () => save(n));
  };
  const forEver = button(t("keep.forEver"), () => once(forEver, () => save(0)));
  return h(
    "div.card",
    h("h2", t("keep.title")),
    h("p.muted", standing(kept)),
    form("form.row", ask, field(t("keep.label"), days), h("button", t("keep.submit"))),
    kept && h("div.row", forEver),
  );
}

const standing = (n) => (n ? t("keep.days", { n }) : t("keep.always"));

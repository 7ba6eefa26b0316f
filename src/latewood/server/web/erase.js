// Erasing, after a preview of all that goes.

import { get, post } from "./api.js";
import { h } from "./dom.js";
import { message } from "./message.js";
import { button, closeDialogs, dialog, loader, once, refresh, toast } from "./parts.js";
import { t } from "./words.js";

const SHOWN = 5;

/** `scope` is {ids} or {facts}. */
export function previewErasure(scope) {
  const body = h("div.dialog-body", { tabindex: -1 }, h("p.muted", t("erase.looking")));
  const box = dialog("small", t("erase.title"), body);
  return loader(body)(() => preview(scope, () => box.close()));
}

async function preview(scope, cancel) {
  const going = await post("forget", { ...scope, dry_run: true });
  if (!going.messages.length) return h("p.muted", t("source.gone"));
  const first = (ids) => ids.slice(0, SHOWN);
  const [said, facts] = await Promise.all([
    get("messages", { ids: [...first(going.messages), ...first(going.echoes)] }),
    going.facts.length ? get("facts", { ids: first(going.facts), history: true }) : [],
  ]);
  const rest = (ids) => ids.length > SHOWN && h("p.muted", t("andMore", { n: ids.length - SHOWN }));
  const quoted = (ids) => [
    said.items.filter((one) => ids.includes(one.id)).map((one) => message(one, { dated: true })),
    rest(ids),
  ];
  const echoes = h("input", { type: "checkbox" });

  const erase = (event) =>
    once(event.currentTarget, async () => {
      // By id, so that nothing said since the preview goes unseen.
      const gone = await post("forget", { ids: [...going.messages, ...(echoes.checked ? going.echoes : [])] });
      closeDialogs();
      toast(t("erase.done", { n: gone.messages.length }));
      refresh();
    });

  return [
    h("section", h("h3.label", t("erase.messages", { n: going.messages.length })), quoted(going.messages)),
    facts.length &&
      h(
        "section",
        h("h3.label", t("erase.facts", { n: going.facts.length })),
        h("ul.plain", facts.map((fact) => h("li", { dir: "auto" }, fact.text))),
        rest(going.facts),
      ),
    going.echoes.length &&
      h("section", h("label.check", echoes, t("erase.echoes", { n: going.echoes.length })), quoted(going.echoes)),
    h("p.muted", going.summaries.length && t("erase.summaries", { n: going.summaries.length }), t("erase.final")),
    h("div.actions", button(t("cancel"), cancel), button(t("erase.submit"), erase, "danger")),
  ];
}

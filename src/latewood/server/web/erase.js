// Erasing, after a preview of all that goes. The preview follows the ticks, and only what it has shown is erased.

import { post, session } from "./api.js";
import { consequences } from "./consequences.js";
import { h } from "./dom.js";
import { labelledList, readMessages, tickList } from "./lists.js";
import { message } from "./message.js";
import { muteTopic, mutesNaming, unname } from "./mutes.js";
import { button, changed, dialog, loader, once } from "./parts.js";
import { t } from "./words.js";

const TICKING_MILLISECONDS = 200;

const dryRun = (scope) => post("forget", { ...scope, dry_run: true });

/** `scope` is {ids} or {facts}. */
export function previewErasure(scope) {
  return open(t("erase.title"), t("erase.looking"), async (cancel) => {
    const going = await dryRun(scope);
    if (!going.messages.length) return h("p.muted", t("source.gone"));
    const choice = choiceOf(going, "erase.echoes");
    const related = tickList("erase.related", choice.ticked, choice.follow);
    const quote = async (ids) => (await readMessages(ids)).map((one) => message(one, { dated: true }));
    const [named] = await Promise.all([
      labelledList("erase.messages", going.messages, "div.quotes", quote),
      related.add(going.related),
      choice.start(),
    ]);
    const actions = [cancel, choice.submit];
    choice.submit.onclick = () => once(choice.submit, () => erase([...choice.ticked]));
    return [named, related.element, choice.preview, h("p.muted", t("erase.final")), foot(choice.total, actions)];
  });
}

/** The words of the topic travel only in the bodies of requests. */
export function previewTopic(about) {
  return open(t("topic.title"), t("topic.looking"), async (cancel) => {
    const going = await dryRun({ about });
    const choice = choiceOf(going, "topic.echoes");
    // One of the two at a time. What was typed into other views may name the topic, so it goes too.
    const act = (work) => () => once(footer, () => work([...choice.ticked]).finally(() => (session.kept = {})));
    const onMute = act((ids) => muteTopic(about, ids, [...choice.offered].filter((id) => !choice.ticked.has(id))));
    const isFound = going.messages.length > 0;
    const mute = button(t(isFound ? "topic.mute" : "topic.muteAnyway"), onMute);
    const footer = foot(choice.total, [cancel, mute, isFound && choice.submit]);
    const topic = h("blockquote", { dir: "auto" }, about);
    const none = [h("p", { role: "alert" }, t("topic.none")), h("p.muted", t("topic.none.text"))];
    if (!isFound) return [topic, none, footer];

    const found = tickList("topic.found", choice.ticked, choice.follow);
    const [naming] = await Promise.all([mutesNaming(about, going.messages), found.add(going.messages), choice.start()]);
    const boxes = new Map(naming.map((one) => [one.about, h("input", { type: "checkbox", checked: true })]));
    choice.submit.onclick = act(async (ids) => {
      // First, so that erasing takes the bytes of the mute's name out of the store as well.
      await unname([...boxes.keys()].filter((name) => boxes.get(name).checked));
      await erase(ids);
    });
    return [
      topic,
      h("p.muted", t("topic.guess")),
      found.element,
      choice.preview,
      [...boxes].map(([name, box]) => h("label.check", box, t("topic.unname", { about: name }))),
      h("p.muted", t("topic.final")),
      footer,
    ];
  });
}

function open(title, waiting, build) {
  const body = h("div.dialog-body", { tabindex: -1 }, h("p.muted", waiting));
  const box = dialog("small choosing", title, body);
  return loader(body)(() => build(button(t("cancel"), () => box.close())));
}

const foot = (total, actions) => h("div.dialog-foot", total, h("div.actions", actions));

/** The ticks, which start at the dry run's messages, and what follows them. `submit` waits for their preview. */
function choiceOf(first, echoesKey) {
  const [ticked, offered] = [new Set(first.messages), new Set([...first.messages, ...first.related])];
  const echoes = tickList(echoesKey, ticked, follow);
  const region = h("section.consequences", { tabindex: -1 });
  const load = loader(region);
  const total = h("small", { "aria-live": "polite" });
  const submit = Object.assign(button(t("erase.submit"), null, "danger"), { disabled: true });
  let timer;

  async function preview(going, asked) {
    const fresh = going?.echoes.filter((id) => !offered.has(id)) ?? [];
    for (const id of fresh) offered.add(id);
    const [shown] = await Promise.all([going && consequences(going), echoes.add(fresh)]);
    if (asked !== timer) return shown;
    submit.disabled = !going;
    const counts = going && [t("messages", { n: going.messages.length }), t("facts", { n: going.facts.length })];
    total.textContent = counts ? t("erase.total", { messages: counts[0], facts: counts[1] }) : t("erase.nothing");
    return shown;
  }
  function follow() {
    submit.disabled = true;
    clearTimeout(timer);
    const build = async () => preview(ticked.size ? await dryRun({ ids: [...ticked] }) : null, asked);
    const asked = (timer = setTimeout(() => load(build), TICKING_MILLISECONDS));
  }
  const start = () => load(() => preview(first));
  return { ticked, offered, follow, start, total, submit, preview: [echoes.element, region] };
}

/** By id, so that nothing said since the preview goes unseen. */
async function erase(ids) {
  const gone = await post("forget", { ids });
  changed(t("erase.done", { n: gone.messages.length }));
}

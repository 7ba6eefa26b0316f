// The drawer that opens a conversation at one message, and reads on in either direction.

import { get, post } from "./api.js";
import { fill, h } from "./dom.js";
import { previewErasure } from "./erase.js";
import { markMuted, message } from "./message.js";
import { mutedIds } from "./mutes.js";
import { button, dialog, iconButton, loader, once, pager, refresh } from "./parts.js";
import { t, when } from "./words.js";

const PAGE = 20;
const MOST_SHOWN = 120;

/** Opens at the last of some message ids, which is the latest that a fact or a line rests on. */
export function openSources(ids) {
  const steps = h("div");
  const body = h("div.dialog-body", { tabindex: -1 });
  const load = loader(body);
  const go = async (n) => {
    const stepTo = (other) => (other in ids ? () => go(other) : null);
    const label = t("source.count", { n: n + 1, total: ids.length });
    const back = [t("source.previous"), stepTo(n - 1)];
    if (steps.contains(document.activeElement)) body.focus();
    fill(steps, ids.length > 1 && pager(label, back, [t("source.next"), stepTo(n + 1)]));
    await load(async () => around((await get("messages", { ids: [ids[n]] })).items[0], true));
    body.querySelector("[aria-current]")?.scrollIntoView({ block: "center" });
  };
  dialog("drawer", t("source.title"), steps, body);
  return go(ids.length - 1);
}

export function openSession(id, since) {
  const body = h("div.dialog-body", { tabindex: -1 });
  dialog("drawer", t("source.title"), body);
  return loader(body)(async () => around((await get("messages", { session: id, since, limit: 1 })).items[0], false));
}

async function around(target, marked) {
  if (!target) return h("p.muted", t("source.gone"));
  const list = h("div.messages");
  let shown = [target];
  const earlier = button(t("source.earlier"), () => extend(true), "quiet more");
  const later = button(t("source.later"), () => extend(false), "quiet more");
  const rows = new WeakMap();
  const row = (one) => {
    if (!rows.has(one)) rows.set(one, withTools(one, marked && one === target, muted.has(one.id)));
    return rows.get(one);
  };

  async function read(backwards) {
    const beyond = shown.at(backwards ? 0 : -1).id;
    const page = await get("messages", { session: target.session, beyond, newest_first: backwards, limit: PAGE });
    shown = backwards ? [...page.items.reverse(), ...shown] : [...shown, ...page.items];
    (backwards ? earlier : later).hidden = !page.next;
    if (shown.length > MOST_SHOWN) {
      shown = backwards ? shown.slice(0, MOST_SHOWN) : shown.slice(-MOST_SHOWN);
      (backwards ? later : earlier).hidden = false;
    }
  }
  function draw() {
    const opensDay = (one, n) => one.at.slice(0, 10) !== shown[n - 1]?.at.slice(0, 10);
    fill(list, shown.map((one, n) => [opensDay(one, n) && h("h3.label", when(one.at, "fullDay")), row(one)]));
  }
  const extend = (backwards) =>
    once(list, async () => {
      const edge = row(shown.at(backwards ? 0 : -1));
      await read(backwards);
      draw();
      edge.scrollIntoView({ block: "center" });
    });

  const [muted] = await Promise.all([mutedIds(), read(true), read(false)]);
  draw();
  return [earlier, list, later];
}

function withTools(one, current, muted) {
  const pin = toggle("pin", t("message.pin"), one.importance === 1, (pinned) => post("pin", { ids: [one.id], pinned }));
  const mute = toggle("mute", t("message.mute"), muted, async (on) => {
    await post("mute", { ids: [one.id], muted: on });
    markMuted(element, on);
    refresh();
  });
  const erase = iconButton("erase", t("message.erase"), () => previewErasure({ ids: [one.id] }));
  const element = message(one, { current, muted, tools: [pin, mute, erase] });
  return element;
}

function toggle(name, label, pressed, save) {
  const press = () =>
    once(element, async () => {
      await save(!pressed);
      element.ariaPressed = String((pressed = !pressed));
    });
  const element = iconButton(name, label, press, { "aria-pressed": String(pressed) });
  return element;
}

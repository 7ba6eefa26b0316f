// Lists that are known by their ids and read a page at a time: plain ones, and messages to tick.

import { get } from "./api.js";
import { h } from "./dom.js";
import { message } from "./message.js";
import { button, once } from "./parts.js";
import { t } from "./words.js";

const PAGE = 20;

/** `read` turns some ids into rows. `add` takes more ids, and resolves once the first page is full. */
export function pagedList(name, read) {
  const list = h(name);
  const waiting = [];
  let taken = 0;
  async function show(most) {
    const some = waiting.splice(0, most);
    taken += some.length;
    try {
      if (some.length) list.append(...(await read(some)));
    } catch (error) {
      waiting.unshift(...some);
      throw error;
    } finally {
      Object.assign(more, { hidden: !waiting.length, textContent: t("showMore", { n: waiting.length }) });
    }
  }
  const turn = () =>
    once(more, async () => {
      const before = list.children.length;
      await show(PAGE);
      const first = list.children[before];
      if (first) (first.querySelector("input") ?? Object.assign(first, { tabIndex: -1 })).focus();
    });
  const more = Object.assign(button("", turn, "link"), { hidden: true });
  const add = (ids) => {
    for (const id of ids) waiting.push(id);
    return show(PAGE - taken);
  };
  return { parts: [list, more], add };
}

/** A list under its label, or nothing if there are no ids. */
export async function labelledList(key, ids, name, read) {
  if (!ids.length) return null;
  const list = pagedList(name, read);
  await list.add(ids);
  return h("section", h("h3.label", t(key, { n: ids.length })), list.parts);
}

export const readMessages = async (ids) => (await get("messages", { ids })).items;

/** Messages whose boxes keep the set `ticked`, under one box for them all. It is hidden while it has none. */
export function tickList(key, ticked, onChange) {
  const [ids, boxes] = [[], new Map()];
  const tick = (some) => (event) => {
    for (const id of some) ticked[event.target.checked ? "add" : "delete"](id);
    draw();
    onChange();
  };
  const row = (one) => {
    boxes.set(one.id, h("input", { type: "checkbox", checked: ticked.has(one.id), onchange: tick([one.id]) }));
    return h("label.tick", boxes.get(one.id), message(one, { dated: true }));
  };
  const list = pagedList("div.quotes", async (some) => (await readMessages(some)).map(row));
  const [all, label] = [h("input", { type: "checkbox", onchange: tick(ids) }), h("b")];
  const element = h("section", { hidden: true }, h("label.check", all, label), list.parts);

  function draw() {
    const n = ids.filter((id) => ticked.has(id)).length;
    Object.assign(all, { checked: n === ids.length, indeterminate: n > 0 && n < ids.length });
    for (const [id, box] of boxes) box.checked = ticked.has(id);
    label.textContent = t(key, { n: ids.length });
    element.hidden = !ids.length;
  }
  async function add(more) {
    for (const id of more) ids.push(id);
    await list.add(more).finally(draw);
  }
  return { element, add };
}

// Small pieces that several views share: fields, buttons, empty states, dialogs and the toast.

import { ApiError } from "./api.js";
import { fill, h } from "./dom.js";
import { icon } from "./icons.js";
import { ornament } from "./rings.js";
import { t } from "./words.js";

const TOAST_MILLISECONDS = 7000;
let toastTimer;

/** Have the frame draw the view again, because the memory has changed. */
export const refresh = () => dispatchEvent(new Event("refresh"));

export const heading = (view, ...tools) =>
  h("div.heading", h("div", h("h1", t(`nav.${view}`)), h("p.muted", t(`${view}.lead`))), tools);

export const field = (label, control) => h("label.field", h("span", label), control);

export const dateInput = (value, onchange) =>
  h("input", { type: "date", value, min: "1000-01-01", max: "9000-12-31", onchange });

export const button = (label, onclick, kind) => h("button", { type: "button", class: kind, onclick }, label);

export const iconButton = (name, label, onclick, more = {}) =>
  h("button.quiet.square", { type: "button", "aria-label": label, title: label, onclick, ...more }, icon(name));

export const origin = (made) =>
  ["rules", "learned"].includes(made) ? t("origin.rules") : t("origin.model", { model: made.replace(/#[^#]*$/, "") });

export const empty = (key, ...actions) =>
  h("div.empty", ornament(), h("h2", t(`${key}.title`)), h("p.muted", t(`${key}.text`)), actions);

export const noMessages = () => empty("empty.memory", h("a.button.primary", { href: "#data" }, t("empty.import")));

/** A form that never navigates, and whose words the browser does not keep. */
export function form(name, onsubmit, ...children) {
  const submit = (event) => {
    event.preventDefault();
    return onsubmit();
  };
  return h(name, { onsubmit: submit, autocomplete: "off" }, children);
}

/** Runs `work` unless `element` is busy already, so that a second click does not do it twice. */
export async function once(element, work) {
  if (element.ariaBusy) return;
  element.ariaBusy = "true";
  try {
    await work();
  } finally {
    element.ariaBusy = null;
  }
}

/** Gives a function that fills `region` with what a builder resolves to. A slow answer never replaces a newer one. */
export function loader(region) {
  let latest;
  return async function load(build) {
    const mine = (latest = {});
    region.ariaBusy = "true";
    const content = await build().catch((error) => {
      if (!(error instanceof ApiError) || error.status === 401) throw error;
      return h("div.notice.bad", { role: "alert" }, h("p", error.message), button(t("retry"), () => load(build)));
    });
    if (mine !== latest) return;
    const hadFocus = region.contains(document.activeElement);
    fill(region, content).ariaBusy = null;
    if (hadFocus) region.focus({ preventScroll: true });
  };
}

/** A handler is null where there is no such page. */
export function pager(label, [backLabel, back], [forwardLabel, forward]) {
  return h(
    "div.pager",
    iconButton("back", backLabel, back, { disabled: !back }),
    h("span.muted", label),
    iconButton("forward", forwardLabel, forward, { disabled: !forward }),
  );
}

export function dialog(kind, title, ...children) {
  const close = iconButton("close", t("close"), () => element.close());
  const onclose = () => {
    element.remove();
    // What opened it may have been drawn anew meanwhile.
    if (document.activeElement === document.body) document.getElementById("view").focus({ preventScroll: true });
  };
  const options = { class: kind, "aria-label": title, closedby: "any", onclose };
  const element = h("dialog", options, h("div.dialog-head", h("h2", title), close), children);
  document.body.append(element);
  element.showModal();
  return element;
}

/** Asks before doing `work`, with the strings under `key`. */
export function confirmation(key, { quote, values, kind = "primary" }, work) {
  const submit = button(t(`${key}.submit`), () => once(submit, work), kind);
  const body = h(
    "div.dialog-body",
    quote && h("blockquote", { dir: "auto" }, quote),
    h("p.muted", t(`${key}.text`, values)),
    h("div.actions", button(t("cancel"), () => box.close()), submit),
  );
  const box = dialog("small", t(`${key}.title`, values), body);
}

/** Ends a change to the memory: says so, and draws the view again. */
export function changed(text) {
  closeDialogs();
  toast(text);
  refresh();
}

export function closeDialogs() {
  for (const open of document.querySelectorAll("dialog")) open.close();
}

export function toast(text) {
  const element = document.getElementById("toast");
  // Showing it afresh lifts it above a dialog that has opened since.
  element.togglePopover(false);
  element.showPopover();
  element.textContent = text;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => element.togglePopover(false), TOAST_MILLISECONDS);
}

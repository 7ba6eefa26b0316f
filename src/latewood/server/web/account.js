// Signing in with a key, and choosing whose memory to open.

import { get, session, setKey } from "./api.js";
import { h } from "./dom.js";
import { button, closeDialogs, dialog, field, form, loader, refresh } from "./parts.js";
import { ornament } from "./rings.js";
import { t } from "./words.js";

const USERS_SHOWN = 50;

export const userName = (user) => user.name ?? user.id;

/** Reads the open user's record afresh: the key's own user, else the one picked, else the busiest. */
export async function openUser() {
  const id = session.caller.user ?? sessionStorage.getItem("user");
  const { items } = await get("users", { user: id, limit: USERS_SHOWN });
  const user = items.sort((a, b) => b.messages - a.messages)[0] ?? { id: id ?? "default", name: null, messages: 0 };
  if (user.id !== session.user?.id) session.kept = {};
  session.user = user;
  if (session.caller.user === null) sessionStorage.setItem("user", user.id);
}

export function signIn(refused) {
  // A header holds only ASCII.
  const key = h("input", { type: "password", required: true, pattern: "\\s*[!-~]+\\s*", autocomplete: "off" });
  const submit = () => {
    setKey(key.value.trim());
    key.form.remove();
    refresh();
  };
  return form(
    "form.sign-in.card",
    submit,
    ornament(),
    h("h1", t("signIn.title")),
    h("p.muted", t("signIn.text")),
    h("code", "latewood keys create --user ID"),
    field(t("signIn.key"), key),
    refused && h("p.error", { role: "alert" }, t("signIn.refused")),
    h("button.primary", t("signIn.submit")),
  );
}

export function pickUser() {
  const list = h("div.users", { tabindex: -1 });
  const load = loader(list);
  const id = h("input", { required: true, maxlength: 256, autocomplete: "off" });
  const page = (cursor) =>
    load(async () => {
      const { items, next } = await get("users", { user: null, cursor, limit: USERS_SHOWN });
      return [items.map(userRow), next && button(t("more"), () => page(next), "quiet")];
    });
  const other = form("form.row", () => choose(id.value), field(t("users.other"), id), h("button", t("users.open")));
  dialog("small", t("users.title"), h("div.dialog-body", list, other));
  return page();
}

function userRow(user) {
  return h(
    "button.choice",
    { "aria-current": user.id === session.user.id && "true", onclick: () => choose(user.id) },
    h("span.names", h("b", { dir: "auto" }, userName(user)), user.name && h("small", user.id)),
    h("small", t("messages", { n: user.messages })),
  );
}

function choose(id) {
  sessionStorage.setItem("user", id);
  closeDialogs();
  // A place in one user's timeline means nothing in another's.
  history.replaceState(null, "", location.hash.split("/")[0] || "#ask");
  refresh();
}

// The frame: finds out who is calling, draws the navigation, and shows the view that the address names.

import { openUser, pickUser, signIn, userName } from "./account.js";
import { ApiError, forgetKey, get, hasKey, session } from "./api.js";
import { askView } from "./ask.js";
import { chatView } from "./chat.js";
import { dataView } from "./data.js";
import { fill, h } from "./dom.js";
import { factsView } from "./facts.js";
import { icon } from "./icons.js";
import { closeDialogs, iconButton, loader, toast } from "./parts.js";
import { privacyView } from "./privacy.js";
import { profileView } from "./profile.js";
import { timelineView } from "./timeline.js";
import { language, locale, t } from "./words.js";

const VIEWS = {
  ask: askView,
  timeline: timelineView,
  facts: factsView,
  profile: profileView,
  chat: chatView,
  data: dataView,
  privacy: privacyView,
};
const root = document.documentElement;
const main = document.getElementById("view");
const brand = h("div.brand", h("img", { src: "web/icon.svg", alt: "" }), h("span", "Latewood"));
const load = loader(main);

async function show() {
  const [named, ...place] = location.hash.slice(1).split("/");
  const name = Object.hasOwn(VIEWS, named) ? named : "ask";
  root.lang = locale();
  document.title = `${t(`nav.${name}`)} · Latewood`;
  await load(async () => {
    session.caller ??= await get("caller", { user: null });
    await openUser();
    drawRail(name);
    return VIEWS[name](place);
  });
}

function showSignIn() {
  const refused = hasKey();
  forgetKey();
  Object.assign(session, { caller: null, user: null, kept: {} });
  closeDialogs();
  document.title = "Latewood";
  drawRail();
  return load(async () => signIn(refused)).then(() => main.querySelector("input").focus());
}

function drawRail(current) {
  const rail = document.getElementById("rail");
  const focused = rail.contains(document.activeElement) && document.activeElement.id;
  const link = (name) =>
    h("a", { href: `#${name}`, "aria-current": name === current && "page" }, icon(name), h("span", t(`nav.${name}`)));
  const other = language() === "zh" ? { lang: "en", name: "English" } : { lang: "zh", name: "中文" };
  const speak = () => {
    localStorage.setItem("language", other.lang);
    root.lang = locale();
    return current ? show() : showSignIn();
  };
  fill(
    rail,
    brand,
    current && whose(),
    current && h("nav", { "aria-label": t("nav") }, Object.keys(VIEWS).map(link)),
    h(
      "div.settings",
      h("button.quiet", { id: "language", lang: other.lang, onclick: speak }, other.name),
      iconButton("theme", t("theme"), switchTheme),
      session.caller?.key && iconButton("leave", t("signOut"), signOut),
    ),
  );
  document.body.classList.toggle("signed-out", !current);
  if (focused) document.getElementById(focused).focus();
}

function whose() {
  const count = t("messages", { n: session.user.messages });
  const text = h("span.names", h("b", { dir: "auto" }, userName(session.user)), h("small", count));
  if (session.caller.user !== null) return h("div.whose", text);
  return h("button.whose", { id: "whose", title: t("users.title"), onclick: pickUser }, text, icon("down"));
}

function signOut() {
  sessionStorage.clear();
  return showSignIn();
}

function switchTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  root.dataset.theme = (root.dataset.theme ?? system) === "dark" ? "light" : "dark";
  // Going back to the system's own scheme means following it again.
  if (root.dataset.theme === system) localStorage.removeItem("theme");
  else localStorage.setItem("theme", root.dataset.theme);
}

// A refusal from the server that no view handled. Anything else is a bug, and stays loud.
addEventListener("unhandledrejection", (event) => {
  if (!(event.reason instanceof ApiError)) return;
  event.preventDefault();
  if (event.reason.status !== 401) toast(event.reason.message);
  else if (!main.querySelector(".sign-in")) showSignIn();
});
addEventListener("hashchange", async () => {
  closeDialogs();
  if (main.querySelector(".sign-in")) return;
  await show();
  main.focus({ preventScroll: true });
  scrollTo(0, 0);
});
addEventListener("refresh", show);
// A file dropped beside the import box would otherwise replace the page.
for (const name of ["dragover", "drop"]) {
  addEventListener(name, (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
}

const linked = new URLSearchParams(location.search).get("user");
if (linked) {
  sessionStorage.setItem("user", linked);
  history.replaceState(null, "", location.pathname + location.hash);
}
if (localStorage.getItem("theme")) root.dataset.theme = localStorage.getItem("theme");
show();

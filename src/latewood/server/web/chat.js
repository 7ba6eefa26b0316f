// Chat: the companion's streamed replies, each beside what it recalled.

import { ApiError, events, get } from "./api.js";
import { h } from "./dom.js";
import { message } from "./message.js";
import { mutedIds } from "./mutes.js";
import { button, empty, form, heading } from "./parts.js";
import { recalled } from "./recalled.js";
import { t } from "./words.js";

const EARLIER = 4;
const MOST_TURNS = 60;
const SERVE = "latewood serve --llm llama3.2 --llm-url http://localhost:11434/v1";

export async function chatView() {
  const [status, latest] = await Promise.all([get("status"), get("messages", { newest_first: true, limit: EARLIER })]);
  if (!status.llm) return [heading("chat"), empty("chat.noModel", h("code", SERVE))];
  const muted = await mutedIds();
  const turn = (one) => h("div.turn", message(one, { dated: true, muted: muted.has(one.id) }));
  const earlier = latest.items.reverse().map(turn);
  const log = h("div.log", { role: "log" }, earlier.length ? earlier : empty("chat.start"));
  const onkeydown = (event) => {
    // Enter also confirms a word in a Chinese input method.
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    text.form.requestSubmit();
  };
  const labels = { "aria-label": t("chat.label"), placeholder: t("chat.label") };
  const text = h("textarea", { rows: 1, dir: "auto", onkeydown, ...labels });
  const send = h("button.primary", t("chat.send"));
  const stop = Object.assign(button(t("chat.stop")), { hidden: true });

  async function submit() {
    if (send.hidden || !text.value.trim()) return;
    const stopping = new AbortController();
    stop.onclick = () => stopping.abort();
    [send.hidden, stop.hidden, text.readOnly] = [true, false, true];
    try {
      // The box keeps the words until they are stored, so that a refusal loses nothing.
      await exchange(log, text.value, stopping.signal, () => ([text.value, text.readOnly] = ["", false]));
    } finally {
      [send.hidden, stop.hidden, text.readOnly] = [false, true, false];
      text.focus({ preventScroll: true });
    }
  }
  return [heading("chat"), log, form("form.composer", submit, text, send, stop)];
}

async function exchange(log, text, signal, onStored) {
  const words = h("p.said.growing", { dir: "auto" });
  const byline = h("div.byline", h("b", t("speaker.assistant")));
  const reply = h("article.message.assistant", { "aria-busy": "true" }, byline, words);
  const follow = (change) => {
    const atEnd = innerHeight + scrollY > document.body.scrollHeight - 120;
    change();
    if (atEnd && log.isConnected) scrollTo(0, document.body.scrollHeight);
  };
  try {
    for await (const [name, data] of events("reply/stream", { text }, signal)) {
      if (name === "recollection") {
        onStored();
        log.querySelector(".empty")?.remove();
        log.append(h("div.turn", message(data.question)), h("div.turn", reply, beside(data.recollection)));
        while (log.children.length > MOST_TURNS) log.firstChild.remove();
        if (log.isConnected) scrollTo(0, document.body.scrollHeight);
      }
      if (name === "piece") follow(() => words.append(data.text));
      if (name === "done") words.textContent = data.text;
      if (name === "error") throw new ApiError(502, data.error.message);
    }
  } catch (error) {
    if (!signal.aborted && !(error instanceof ApiError && reply.parentNode)) throw error;
    follow(() => reply.append(h("p.error", { role: "alert" }, signal.aborted ? t("chat.stopped") : error.message)));
  } finally {
    words.classList.remove("growing");
    reply.ariaBusy = null;
  }
}

function beside(found) {
  if (!found.items.length) return h("small.beside", t("chat.nothing"));
  return h(
    "details.beside",
    { open: matchMedia("(width > 68rem)").matches },
    h("summary", t("chat.recalled", { n: found.items.length, tokens: found.tokens })),
    recalled(found, { explained: false }),
  );
}

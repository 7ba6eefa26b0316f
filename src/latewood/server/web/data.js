// Data: import, export, and the background work with its failures and its cost.

import { download, get, post } from "./api.js";
import { fill, h } from "./dom.js";
import { importer } from "./importing.js";
import { button, heading, once } from "./parts.js";
import { locale, t } from "./words.js";

const [BUSY_MILLISECONDS, IDLE_MILLISECONDS] = [1000, 15_000];
const FILES = { jsonl: "latewood.jsonl", markdown: "latewood.md" };

export async function dataView() {
  const left = h("div.stack", importer(), exporter());
  return [heading("data"), h("div.data", left, await work())];
}

function exporter() {
  const save = (format) => (event) =>
    once(event.currentTarget, async () => {
      const href = URL.createObjectURL(await download("export", { format }));
      h("a", { href, download: FILES[format] }).click();
      URL.revokeObjectURL(href);
    });
  const buttons = Object.keys(FILES).map((format) => button(t(`export.${format}`), save(format)));
  return h("div.card", h("h2", t("export.title")), h("p.muted", t("export.text")), h("div.row", buttons));
}

/** It keeps itself up to date for as long as it is on the page. */
async function work() {
  const state = h("div.state");
  const figures = h("div.stack");
  const retry = button(t("work.retry"), () => once(retry, () => post("consolidate", { retry: true }).then(update)));
  const card = h("div.card", h("h2", t("work.title")), state, retry, figures);
  let [peak, timer] = [0, undefined];

  async function update() {
    const status = await get("status");
    const pending = status.pending_jobs;
    peak = pending && Math.max(peak, pending);
    const progress = h("progress", { max: peak, value: peak - pending, "aria-label": t("work.title") });
    fill(
      state,
      pending > 0 && [h("p", t("work.pending", { n: pending })), progress],
      status.failed_jobs > 0 && h("p.error", t("work.failed", { n: status.failed_jobs })),
      !pending && !status.failed_jobs && h("p.settled", t("work.idle")),
      status.problems.map((problem) => h("p.notice.bad", problem)),
    );
    retry.hidden = !status.failed_jobs;
    fill(figures, standing(status));
    clearTimeout(timer);
    timer = setTimeout(() => card.isConnected && update(), pending ? BUSY_MILLISECONDS : IDLE_MILLISECONDS);
  }
  await update();
  return card;
}

function standing({ messages, embedded, embedder, llm, usage }) {
  const figure = (key, n) => h("div", h("dt", t(`work.${key}`)), h("dd", n.toLocaleString(locale())));
  const model = (key, name) => h("div", h("dt", t(`work.${key}`)), h("dd", name ?? t(`work.${key}.none`)));
  return [
    h(
      "dl.figures",
      figure("messages", messages),
      figure("embedded", embedded),
      figure("calls", usage.calls),
      figure("dropped", usage.dropped),
      figure("read", usage.prompt_tokens),
      figure("written", usage.completion_tokens),
    ),
    h("dl.models", model("llm", llm), model("embedder", embedder)),
  ];
}

// Importing a file: a dry run first, which may ask who the user is or how dates are written, and then the import.

import { userName } from "./account.js";
import { ApiError, session, upload } from "./api.js";
import { fill, h } from "./dom.js";
import { icon } from "./icons.js";
import { button, field, form, refresh } from "./parts.js";
import { percent, t } from "./words.js";

const SKIPS_SHOWN = 5;

export function importer() {
  // Kept, so that an upload and its report outlast a visit to another view.
  const panel = (session.kept.importing ??= h("div.importing", { tabindex: -1, "aria-live": "polite" }));
  const everyone = h("input", { type: "checkbox" });
  const take = (file) => {
    if (file && !panel.ariaBusy) send(panel, file, { user: everyone.checked ? null : session.user.id, dry_run: true });
  };
  const choose = (event) => {
    take(event.target.files[0]);
    event.target.value = "";
  };
  const handlers = {
    ondragover: () => zone.classList.add("over"),
    ondragleave: () => zone.classList.remove("over"),
    ondrop: (event) => {
      zone.classList.remove("over");
      take(event.dataTransfer.files[0]);
    },
  };
  const input = h("input", { type: "file", onchange: choose });
  const zone = h("label.drop", handlers, icon("data"), h("b", t("import.drop")), h("small", t("import.kinds")), input);
  return h(
    "div.card",
    h("h2", t("import.title", { name: userName(session.user) })),
    zone,
    session.caller.user === null && h("label.check", everyone, t("import.everyone")),
    panel,
  );
}

async function send(panel, file, options) {
  const name = h("b", file.name);
  const label = h("p.muted", t("import.sending", { share: percent(0) }));
  const bar = h("progress", { value: 0, "aria-label": file.name });
  const onProgress = (share) => {
    label.textContent = t(options.dry_run ? "import.checking" : "import.storing");
    if (share === 1) return bar.removeAttribute("value");
    label.textContent = t("import.sending", { share: percent(share) });
    bar.value = share;
  };
  const again = (change) => send(panel, file, { ...options, ...change });
  fill(panel, name, label, bar).ariaBusy = "true";
  try {
    const report = await upload("import", options, file, onProgress);
    fill(panel, name, report.dry_run ? review(report, again, () => fill(panel)) : outcome(report));
    if (!report.dry_run && panel.isConnected) refresh();
  } catch (error) {
    if (!(error instanceof ApiError) || error.status === 401) throw error;
    fill(panel, name, question(error.message, again) ?? h("p.notice.bad", { role: "alert" }, error.message));
  } finally {
    panel.ariaBusy = null;
    panel.focus();
  }
}

function review(report, again, cancel) {
  const asking = report.notes.map((note) => question(note, again)).find(Boolean);
  const label = t(asking ? "import.noneOfThem" : "import.submit");
  const go = button(label, () => again({ dry_run: false }), !asking && "primary");
  return [
    h("p", t("import.found", { n: report.added, format: report.format })),
    asking ?? details(report),
    report.llm_calls > 0 && h("p.muted", t("import.calls", { n: report.llm_calls })),
    h("div.actions", button(t("cancel"), cancel), go),
  ];
}

const outcome = (report) => [h("p.settled", t("import.done", { n: report.added })), details(report)];

function details(report) {
  const counts = ["already_there", "erased", "changed"].filter((key) => report[key]);
  const skips = report.skipped.slice(0, SKIPS_SHOWN);
  const lines = [
    report.users.some((user) => user !== session.user?.id) && t("import.users", { users: report.users.join(", ") }),
    ...counts.map((key) => t(`import.${key}`, { n: report[key] })),
    ...report.notes,
    ...skips.map(({ place, reason }) => t("import.skipped", { place, reason })),
    report.skipped.length > SKIPS_SHOWN && t("andMore", { n: report.skipped.length - SKIPS_SHOWN }),
  ].filter(Boolean);
  return lines.length && h("ul.muted", lines.map((line) => h("li", line)));
}

/** The server asks by naming a command's option. Here that becomes something to click. */
function question(text, again) {
  const example = text.match(/.*'(.*?)' \(.*\) could be .*--date-order/s)?.[1];
  if (example) {
    const choice = (order) => button(t(`import.${order}`), () => again({ date_order: order }));
    return h("div.notice", h("p", t("import.order", { example })), h("div.row", ["dmy", "mdy"].map(choice)));
  }
  const listed = text.match(/--me \(me=.*?(?:speakers are|one of) (.*)/s)?.[1];
  if (!listed) return null;
  const names = [...listed.matchAll(/(['"])((?:\\.|.)*?)\1/g)].map((match) => match[2].replace(/\\(['"\\])/g, "$1"));
  const typed = h("input", { required: true, maxlength: 256 });
  return h(
    "div.notice",
    h("p", t(text.startsWith("Nobody called") ? "import.notSpeaking" : "import.who")),
    h("div.chips", names.map((me) => button(me, () => again({ me })))),
    form("form.row", () => again({ me: typed.value }), field(t("import.name"), typed), h("button", t("import.isMe"))),
  );
}

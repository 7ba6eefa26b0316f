// Muting topics and facts, and lifting mutes. What is muted stays stored, and is never brought up.

import { get, post } from "./api.js";
import { changed, confirmation } from "./parts.js";
import { t } from "./words.js";

const plain = (about) => about?.trim().replace(/\s+/g, " ").toLowerCase();
const idsOf = (mutes) => new Set(mutes.flatMap((one) => one.messages));

export const mutedIds = async () => idsOf(await get("mutes"));

export function muteFact(fact) {
  confirmation("mute.fact", { quote: fact.text }, async () => {
    const { messages } = await post("mute", { facts: [fact.id] });
    changed(t("mute.done", { n: messages.length }));
  });
}

/** A topic is muted whole, and then brought into line with the ticks. */
export async function muteTopic(about, ticked, unticked) {
  // Lifting a message frees it from every mute, so those that another mute holds are left alone.
  const held = idsOf((await get("mutes")).filter((one) => plain(one.about) !== plain(about)));
  const muted = new Set((await post("mute", { about })).messages);
  const [missed, spared] = [ticked.filter((id) => !muted.has(id)), unticked.filter((id) => !held.has(id))];
  if (missed.length) await post("mute", { ids: missed });
  if (spared.length) await post("mute", { ids: spared, muted: false });
  changed(t("mute.topicDone"));
}

export async function lift({ about, messages }) {
  const held = idsOf((await get("mutes")).filter((one) => one.about !== about));
  const free = messages.filter((id) => !held.has(id));
  const back = await post("mute", { ...(about === null ? { ids: free } : { about }), muted: false });
  const n = messages.length - free.length;
  changed(`${t("mutes.lifted", { n: back.messages.length })} ${n ? t("mutes.held", { n }) : ""}`);
}

/** The mutes whose names would still tell of a topic once its messages are gone. */
export async function mutesNaming(about, ids) {
  const going = new Set(ids);
  const isEmptied = ({ messages }) => messages.length > 0 && messages.every((id) => going.has(id));
  return (await get("mutes")).filter((one) => one.about && (plain(one.about) === plain(about) || isEmptied(one)));
}

/** Takes topics off the list. Their messages stay muted, one by one. */
export async function unname(topics) {
  for (const { about, messages } of topics.length ? await get("mutes") : []) {
    if (!topics.includes(about)) continue;
    if (messages.length) await post("mute", { ids: messages });
    await post("mute", { about, muted: false });
  }
}

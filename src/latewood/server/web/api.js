// The REST client, and whose memory is open. The key stays in this tab, and travels only in a header.

import { t } from "./words.js";

/** `user` is the open user's record, and `kept` is what the views remember about that user between visits. */
export const session = { caller: null, user: null, kept: {} };

export class ApiError extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

export const hasKey = () => sessionStorage.getItem("key") !== null;
export const setKey = (key) => sessionStorage.setItem("key", key);
export const forgetKey = () => sessionStorage.removeItem("key");

/** Fields are about the open user, unless they give `user: null`. */
export const get = async (route, fields) => (await send(route, { query: withUser(fields) })).json();

export async function post(route, fields) {
  const response = await send(route, { body: withUser(fields) });
  return response.status === 204 ? null : response.json();
}

export const download = async (route, fields) => (await send(route, { query: withUser(fields) })).blob();

/** Server-sent events, as [name, data]. EventSource can neither POST nor send a key. */
export async function* events(route, fields, signal) {
  const response = await send(route, { body: withUser(fields), signal });
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let unread = "";
  for (;;) {
    const { value, done } = await reader.read().catch(unreachable);
    if (done) return;
    const blocks = (unread + value).split("\n\n");
    unread = blocks.pop();
    for (const block of blocks) {
      const [, name, data] = block.match(/^event: (\w+)\ndata: (.*)$/s);
      yield [name, JSON.parse(data)];
    }
  }
}

/** Only XMLHttpRequest tells how much of a body has gone. */
export function upload(route, fields, file, onProgress) {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open("POST", address(route, withUser(fields)));
    for (const header of Object.entries(headers("application/octet-stream"))) request.setRequestHeader(...header);
    request.responseType = "json";
    request.upload.onprogress = (event) => onProgress(event.loaded / (event.total || 1));
    request.onerror = () => reject(new ApiError(0, t("error.upload")));
    request.onload = () =>
      request.status === 200 ? resolve(request.response) : reject(refusal(request.status, request.response));
    request.send(file);
  });
}

async function send(route, { query = {}, body, signal }) {
  const options = body ? { method: "POST", body: JSON.stringify(body) } : {};
  const request = fetch(address(route, query), { ...options, signal, headers: headers(body && "application/json") });
  const response = await request.catch(unreachable);
  if (!response.ok) throw refusal(response.status, await response.json().catch(() => null));
  return response;
}

function withUser(fields) {
  const all = Object.entries({ user: session.user?.id, ...fields });
  return Object.fromEntries(all.filter(([, value]) => value != null && value !== ""));
}

/** Relative, so that the page works wherever the server is mounted. */
function address(route, query) {
  const pairs = Object.entries(query).flatMap(([name, value]) => [value].flat().map((one) => [name, one]));
  return `api/${route}${pairs.length ? "?" : ""}${new URLSearchParams(pairs)}`;
}

function headers(type) {
  return {
    ...(type && { "Content-Type": type }),
    ...(hasKey() && { Authorization: `Bearer ${sessionStorage.getItem("key")}` }),
  };
}

function refusal(status, body) {
  return new ApiError(status, body?.error?.message ?? t("error.status", { status }));
}

function unreachable(error) {
  throw error.name === "AbortError" ? error : new ApiError(0, t("error.unreachable"));
}

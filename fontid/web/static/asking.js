// Questions to the server, and the line that says how they went.

export const byId = (id) => document.getElementById(id);
const NEWS_SECONDS = 5;
const pending = new Map();
let fading = null;

// `kind` is "busy", which lasts until the answer; "problem", which lasts until the next step; or "news".
export function say(message = "", kind = "news") {
  clearTimeout(fading);
  byId("status").textContent = message;
  byId("status").className = kind;
  if (kind === "news") fading = setTimeout(() => byId("status").replaceChildren(), 1000 * NEWS_SECONDS);
}

// A name that may run from right to left, kept from taking its neighbours along.
export const isolated = (name) => `\u2066${name}\u2069`;

export function cancel(...topics) {
  for (const topic of topics.length ? topics : pending.keys()) pending.get(topic)?.abort();
}

// Resolves to {body, headers} or {problem, headers}, or to null once a newer question on the topic replaces it.
export async function ask(topic, path, question, reading = "text") {
  cancel(topic);
  const controller = new AbortController();
  pending.set(topic, controller);
  const sent = question instanceof Blob
    ? { body: question }
    : { body: JSON.stringify(question), headers: { "Content-Type": "application/json" } };
  let answer;
  try {
    const response = await fetch(path, { method: "POST", signal: controller.signal, ...sent });
    const { ok, headers } = response;
    answer = ok ? { body: await response[reading](), headers } : { problem: await response.text(), headers };
  } catch {
    const moved = question instanceof Blob ? ", and is the file still where it was" : "";
    answer = { problem: `there was no answer. Is “fontid serve” still running${moved}?` };
  }
  return controller.signal.aborted ? null : answer;
}

// A paste that is too long for an address goes to the server once, and its most telling part takes
// its place in the box. From then on it is an ordinary query.

import { TIMEOUT_MILLISECONDS, topicOf } from "../requests.js";
import { toast } from "../toasts.js";

const MOST_SENT = 400_002; // UTF-16 units. So many are past the server's limit, whatever they spell.

let pending = null; // What is typed after a paste waits for the same reply, and stays as it is.

export const isTooLong = ({ value, form }) => `${new URLSearchParams({ "": value })}`.length > Number(form.dataset.longest);

// Resolves to "refused", "failed", or a function that puts the shorter text in the paste's place.
export async function shorten({ value, form }) {
  if (!(pending && value.startsWith(pending.paste))) pending = { paste: value, reply: send(form.dataset.shorten, value) };
  const own = pending;
  const { status = 500, text } = await own.reply;
  if (pending === own) pending = null;
  const topic = topicOf("get", form.action); // So that the next search clears an error.
  if (status >= 500) return "failed";
  if (status !== 200) {
    toast(status === 400 ? text : "That is too long to search for.", { level: "error", topic });
    return "refused";
  }
  if (text !== own.paste) toast("That was long, so the box now has its most telling part.", { level: "info", topic });
  return (typed) => (typed.startsWith(own.paste) ? text + typed.slice(own.paste.length) : typed);
}

// It is no form, so htmx cannot send it.
async function send(url, paste) {
  try {
    const reply = await fetch(url, { method: "POST", body: paste.slice(0, MOST_SENT), signal: AbortSignal.timeout(TIMEOUT_MILLISECONDS) });
    return { status: reply.status, text: await reply.text() };
  } catch {
    return {};
  }
}

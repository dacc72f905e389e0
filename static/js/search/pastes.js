// A paste that is too long for an address goes to the server once, and its most telling part takes
// its place in the box. From then on it is an ordinary query.

import { TIMEOUT_MILLISECONDS, topicOf } from "../requests.js";
import { toast } from "../toasts.js";

const MOST_SENT = 400_002; // UTF-16 units. So many are past the server's limit, whatever they spell.

export const isTooLong = ({ value, form }) => `${new URLSearchParams({ "": value })}`.length > Number(form.dataset.longest);

// Resolves to "shortened", "kept", "refused" or "failed". It is no form, so htmx cannot send it.
export async function shorten(box, signal) {
  const [body, topic] = [box.value, topicOf("get", box.form.action)]; // The next search clears an error.
  let reply, text;
  try {
    const ending = AbortSignal.any([signal, AbortSignal.timeout(TIMEOUT_MILLISECONDS)]);
    reply = await fetch(box.form.dataset.shorten, { method: "POST", body: body.slice(0, MOST_SENT), signal: ending });
    text = await reply.text();
  } catch {
    return "failed";
  }
  if (signal.aborted || reply.status >= 500) return "failed";
  if (!reply.ok) {
    toast(reply.status === 400 ? text : "That is too long to search for.", { level: "error", topic });
    return "refused";
  }
  if (text === body) return "kept";
  box.value = text;
  toast("That was long, so the box now has its most telling part.", { level: "info", topic });
  return "shortened";
}

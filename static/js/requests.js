// Every request goes through htmx and `exchange`, whether a script or an hx- attribute makes it.
// A failure is shown and replaces nothing, and the next success of the same request clears it.

import { clearErrors, toast } from "./toasts.js";

export const TIMEOUT_MILLISECONDS = 30_000;
const REASONS = {
  0: "Can’t reach Flyswat. Check your connection and try again.",
  403: "You don’t have permission to do that.",
  404: "That no longer exists, or you can’t see it.",
  413: "That is too large to send.",
};

const signInPath = document.querySelector("meta[name=sign-in]").content;

// Signing in again changes the token, so the cookie is fresher than the page.
export const csrfToken = () => document.cookie.match(/(?:^|; )csrftoken=(\w+)/)?.[1];

// The server does posts with the same `once` and content only once: tracker/middleware/once.py.
export const newOnce = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

// It lasts until a post succeeds, so that trying again after a lost reply counts as a repeat.
let once = newOnce();

export const topicOf = (verb, url) => `${verb} ${new URL(url, location).pathname}`;

export const get = (url, values, options) => request("get", url, values, options);

export async function post(url, values = [], options = {}) {
  const reply = await request("post", url, [...values, ["once", options.once ?? once]], options);
  if (reply) once = newOnce();
  return reply;
}

// `values` are [name, value] pairs. With `wholePage`, the server is not told that htmx is asking.
async function request(verb, url, values = [], { wholePage = false, ...options } = {}) {
  const formData = new FormData();
  for (const [name, value] of values) formData.append(name, value);
  const uploading = values.some(([, value]) => value instanceof File);
  // htmx lets an element have one request at a time, and reads its settings from that element.
  const source = document.head.appendChild(document.createElement("template"));
  const settings = { noHeaders: wholePage, timeout: uploading ? 0 : TIMEOUT_MILLISECONDS };
  source.setAttribute("hx-request", JSON.stringify(settings));
  if (uploading) source.setAttribute("hx-encoding", "multipart/form-data");
  const nothing = () => {};
  const issue = () => htmx.ajax(verb, url, { source, values: formData, handler: nothing }).catch(nothing);
  return exchange(source, issue, options).finally(() => source.remove());
}

// Resolves to the XMLHttpRequest that `issue` makes htmx send for `element`, or to null if that
// fails or `signal` aborts it. `accept` picks the error replies that the caller deals with itself.
// A `quiet` request is one that nobody asked for, whose failure is not worth a message.
// `failure` starts that message, for a change. Only a success with the same `subject` clears it.
export async function exchange(element, issue, { accept = () => false, quiet = false, failure, subject = failure, signal } = {}) {
  let sent;
  const note = ({ detail }) => (sent = detail);
  element.addEventListener("htmx:beforeSend", note);
  if (!signal?.aborted) issue();
  element.removeEventListener("htmx:beforeSend", note);
  if (!sent) return null;

  const { xhr, requestConfig: { verb, path } } = sent;
  const abort = () => {
    xhr.onabort = null; // htmx would log it as an error.
    xhr.abort();
  };
  signal?.addEventListener("abort", abort);
  await new Promise((resolve) => xhr.addEventListener("loadend", resolve));
  signal?.removeEventListener("abort", abort);
  if (signal?.aborted) return null;

  const topic = subject ?? topicOf(verb, path);
  if (!isSignedOut(xhr) && ((xhr.status >= 200 && xhr.status < 300) || accept(xhr))) {
    clearErrors(topic);
    return xhr;
  }
  if (!quiet) report(xhr, topic, failure);
  return null;
}

export const isSignedOut = ({ status, responseURL }) =>
  status === 401 || (status > 0 && new URL(responseURL).pathname === signInPath);

export function reportSignedOut(topic) {
  const link = { href: signInPath, target: "_blank", textContent: "Sign in again in a new tab" };
  toast("You are signed out. What you typed is still here.", { level: "error", link, topic });
}

function report(xhr, topic, failure) {
  if (isSignedOut(xhr)) return reportSignedOut(topic);
  const explained = xhr.getResponseHeader("Content-Type")?.startsWith("text/plain") && xhr.responseText;
  const reason = explained || REASONS[xhr.status] || `That didn’t work (error ${xhr.status}). Try again.`;
  toast(failure ? `${failure} ${reason}` : reason, { level: "error", topic });
}

document.addEventListener("htmx:configRequest", ({ detail: { verb, formData, headers } }) => {
  delete headers["HX-Current-URL"]; // A pasted stack trace is too long for a header.
  if (navigator.userActivation?.isActive) headers["Flyswat-In-Use"] = "true"; // tracker/middleware/compression.py
  if (verb === "get" || !csrfToken()) return;
  formData.delete("csrfmiddlewaretoken");
  headers["X-CSRFToken"] = csrfToken();
});

// Requests that scripts make themselves. As with htmx's, a failure is shown and replaces nothing.

export const signIn = document.querySelector("meta[name=sign-in]").content;
export const UNREACHABLE = "Can’t reach Flyswat. Check your connection and try again.";

const REASONS = {
  403: "You don’t have permission to do that.",
  404: "That no longer exists, or you can’t see it.",
  413: "That is too large to send.",
};

export function toast(text, level = "success", link = undefined) {
  document.dispatchEvent(new CustomEvent("toast", { detail: { text, level, link } }));
}

// Signing in again changes the token, so the cookie is fresher than the page.
export const csrfToken = () => document.cookie.match(/(?:^|; )csrftoken=(\w+)/)?.[1];

export const isSignedOut = (status, url) => status === 401 || new URL(url).pathname === signIn;

export function reportRefusal(status, type, text) {
  const reason = REASONS[status] ?? `That didn’t work (error ${status}). Try again.`;
  toast(type?.startsWith("text/plain") ? text : reason, "error");
}

// Resolves to the reply, or to null once the user has been told what went wrong.
export async function send(url, body = undefined) {
  const headers = { "HX-Request": "true", "X-CSRFToken": csrfToken() ?? "" };
  try {
    const response = await fetch(url, { method: body ? "POST" : "GET", body, headers });
    const text = await response.text();
    if (isSignedOut(response.status, response.url)) document.dispatchEvent(new Event("signed-out"));
    else if (response.ok) return { text, headers: response.headers };
    else reportRefusal(response.status, response.headers.get("Content-Type"), text);
  } catch {
    toast(UNREACHABLE, "error");
  }
  return null;
}

let queue = Promise.resolve();

// Runs tasks one after another, so that fast keys take effect in the order they were pressed.
export function inTurn(task) {
  queue = queue.then(task).catch(reportError);
  return queue;
}

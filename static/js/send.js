// Requests that scripts make themselves. As with htmx's, a failure is shown and replaces nothing.

const signIn = document.querySelector("meta[name=sign-in]").content;

export function toast(text, level = "success", link = undefined) {
  document.dispatchEvent(new CustomEvent("toast", { detail: { text, level, link } }));
}

// Resolves to the reply, or to null once the user has been told what went wrong.
export async function send(url, body = undefined) {
  const token = document.cookie.match(/(?:^|; )csrftoken=(\w+)/)?.[1];
  const headers = { "HX-Request": "true", "X-CSRFToken": token ?? "" };
  try {
    const response = await fetch(url, { method: body ? "POST" : "GET", body, headers });
    const text = await response.text();
    if (response.status === 401 || new URL(response.url).pathname === signIn) {
      document.dispatchEvent(new Event("signed-out"));
    } else if (response.ok) {
      return { text, headers: response.headers };
    } else {
      const explained = response.headers.get("Content-Type")?.startsWith("text/plain");
      toast(explained ? text : `That didn’t work (error ${response.status}). Try again.`, "error");
    }
  } catch {
    toast("Can’t reach Flyswat. Check your connection and try again.", "error");
  }
  return null;
}

let queue = Promise.resolve();

// Runs tasks one after another, so that fast keys take effect in the order they were pressed.
export function inTurn(task) {
  queue = queue.then(task).catch(reportError);
  return queue;
}

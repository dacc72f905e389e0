// No request fails silently, and a failure replaces nothing that the user typed.

const signIn = document.querySelector("meta[name=sign-in]").content;

const REASONS = {
  403: "You don’t have permission to do that.",
  404: "That no longer exists, or you can’t see it.",
  413: "That is too large to send.",
};

function report(text, link) {
  document.dispatchEvent(new CustomEvent("toast", { detail: { text, link, level: "error" } }));
}

function reportSignedOut() {
  const link = { href: signIn, target: "_blank", textContent: "Sign in again in a new tab" };
  report("You are signed out. What you typed is still here.", link);
}

// Signing in again changes the token, so the cookie is fresher than the page.
function csrfToken() {
  return document.cookie.match(/(?:^|; )csrftoken=(\w+)/)?.[1];
}

document.addEventListener("submit", ({ target }) => {
  const input = target.elements.csrfmiddlewaretoken;
  if (input) input.value = csrfToken() ?? input.value;
}, true);

document.addEventListener("htmx:configRequest", ({ detail }) => {
  if (detail.verb === "get" || !csrfToken()) return;
  detail.formData.delete("csrfmiddlewaretoken");
  detail.headers["X-CSRFToken"] = csrfToken();
});

document.addEventListener("htmx:beforeOnLoad", (event) => {
  const { status, responseURL } = event.detail.xhr;
  if (status === 401 || new URL(responseURL).pathname === signIn) {
    event.preventDefault();
    reportSignedOut();
  }
});

document.addEventListener("signed-out", reportSignedOut);

document.addEventListener("htmx:responseError", ({ detail: { xhr } }) => {
  const explained = xhr.getResponseHeader("Content-Type")?.startsWith("text/plain");
  report(explained ? xhr.responseText : REASONS[xhr.status] ?? `That didn’t work (error ${xhr.status}). Try again.`);
});

for (const failure of ["htmx:sendError", "htmx:timeout"]) {
  document.addEventListener(failure, () => report("Can’t reach Flyswat. Check your connection and try again."));
}

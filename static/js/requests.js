// No request fails silently, and a failure replaces nothing that the user typed.

import { UNREACHABLE, csrfToken, isSignedOut, reportRefusal, signIn, toast } from "./send.js";

function reportSignedOut() {
  const link = { href: signIn, target: "_blank", textContent: "Sign in again in a new tab" };
  toast("You are signed out. What you typed is still here.", "error", link);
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
  if (isSignedOut(status, responseURL)) {
    event.preventDefault();
    reportSignedOut();
  }
});

document.addEventListener("signed-out", reportSignedOut);

document.addEventListener("htmx:responseError", ({ detail: { xhr } }) => {
  reportRefusal(xhr.status, xhr.getResponseHeader("Content-Type"), xhr.responseText);
});

for (const failure of ["htmx:sendError", "htmx:timeout"]) {
  document.addEventListener(failure, () => toast(UNREACHABLE, "error"));
}

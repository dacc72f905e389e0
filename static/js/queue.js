// People press keys faster than replies come. No key is ever held back: a text field opens at once,
// and the browser does the typing. What waits is what the keys asked for, in two lines.
//
// A step finds or moves the current item. It runs at once, unless the page is waiting to know which
// item that is: for a search, another page or a form's reply.
// A save is a finished change, which a step has bound to its item. Saves go out one at a time, and
// steps do not wait for them.

import { toast } from "./toasts.js";

const SLOW_MILLISECONDS = 250;

const progress = document.getElementById("progress");
const awaited = new Set();
const steps = [];
let isStepping = false;
let saves = Promise.resolve();
let unsaved = 0;
let slowTimer;

export const isSettled = () => !awaited.size && !steps.length;
export const isSaving = () => unsaved > 0;
export const hasWork = () => unsaved > 0 || steps.length > 0;
export const allSaved = () => saves;

// Steps wait until `work` is done. If it resolves to false it has failed, and they are dropped.
export async function waitFor(work) {
  awaited.add(work);
  showProgress();
  let result = false;
  try {
    return (result = await work);
  } finally {
    awaited.delete(work);
    if (result === false) dropSteps();
    runSteps();
  }
}

// If `task` returns a promise, later steps wait for it. A step within a step is part of that one.
export function step(task, ifDropped = () => {}) {
  if (isStepping) return run(task);
  steps.push({ task, ifDropped });
  runSteps();
}

// A step that needs the server to have every change before it.
export const inTurn = (task, ifDropped) => step(() => saves.then(task), ifDropped);

// For when the page has not become what the waiting steps were meant for.
export function dropSteps() {
  const dropped = steps.splice(0);
  if (dropped.length) toast("The keys that you pressed meanwhile were ignored.", { level: "info" });
  for (const { ifDropped } of dropped) ifDropped();
}

// After the last of a run of saves, "items-changed" has the page ask for what they did.
export function save(task) {
  unsaved++;
  showProgress();
  saves = saves.then(task).catch(reportError).finally(() => {
    if (!--unsaved) document.dispatchEvent(new Event("items-changed"));
    showProgress();
  });
}

function run(task) {
  const result = task();
  if (result instanceof Promise) waitFor(result);
}

function runSteps() {
  isStepping = true;
  try {
    while (steps.length && !awaited.size) run(steps.shift().task);
  } finally {
    isStepping = false;
    showProgress();
  }
}

function showProgress() {
  if (awaited.size || unsaved) {
    slowTimer ??= setTimeout(() => (progress.hidden = false), SLOW_MILLISECONDS);
  } else {
    slowTimer = clearTimeout(slowTimer);
    progress.hidden = true;
  }
}

addEventListener("beforeunload", (event) => hasWork() && event.preventDefault());

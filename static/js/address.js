// The page's URL. A new one restyles the whole page, so a run of keystrokes writes it at a pause.

const PAUSE_MILLISECONDS = 150;
const RETRY_MILLISECONDS = 1000;

let owed = null;
let timer;

export const current = () => location.pathname + location.search;

// `how` is "push" or "replace".
export function write(address, how) {
  owed = null;
  if (address === current()) return;
  try {
    history[`${how}State`](null, "", address);
  } catch {
    replaceSoon(address, RETRY_MILLISECONDS); // Browsers ration these calls.
  }
}

export function replaceSoon(address, milliseconds = PAUSE_MILLISECONDS) {
  owed = address;
  clearTimeout(timer);
  timer = setTimeout(flush, milliseconds);
}

export function flush() {
  if (owed) write(owed, "replace");
}

// It was owed to the entry that has just been left.
addEventListener("popstate", () => (owed = null));

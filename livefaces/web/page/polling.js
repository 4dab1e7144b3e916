// Keeping a screen up to date.
import { fill } from "./dom.js";

export const sleep = (seconds) => new Promise((resolve) => setTimeout(resolve, 1000 * seconds));

/** Runs `step` every so many seconds until `signal`. A slow step delays the next, and a hidden page asks nothing. */
export async function repeat(signal, seconds, step) {
  while (!signal.aborted) {
    await Promise.all([document.hidden || step(), sleep(seconds)]);
  }
}

/** Runs `load` now and then, and after each change. Its errors go into `problem`. Returns what loads at once. */
export function keepLoaded(signal, problem, load) {
  const once = () => load().then(
    () => fill(problem),
    (error) => fill(problem, error.reason !== "offline" && error.message), // that one has its banner
  );
  repeat(signal, 3, once);
  document.addEventListener("changed", once, { signal });
  return once;
}

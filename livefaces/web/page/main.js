// The tabs. Each screen is given the server's status, and a signal that tells it when it is left.
import { get } from "./api.js";
import { fill, onChange } from "./dom.js";
import { liveScreen } from "./live.js";
import { peopleScreen } from "./people.js";
import { repeat } from "./polling.js";
import { strangersScreen } from "./strangers.js";
import { todayScreen } from "./today.js";

const SCREENS = { "#live": liveScreen, "#today": todayScreen, "#people": peopleScreen, "#strangers": strangersScreen };
let status, leaving;

function show() {
  if (!status) return;
  const first = status.sources.length ? "#live" : status.has_results ? "#strangers" : "#people";
  const tab = location.hash in SCREENS ? location.hash : first;
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === tab ? "page" : null;
  leaving?.abort();
  leaving = new AbortController();
  fill(document.querySelector("main"), SCREENS[tab](status, leaving.signal));
}

// At midnight, or after a restart with other settings, the screen starts afresh.
const showIfChanged = onChange(show);
repeat(new AbortController().signal, 2, async () => {
  status = await get("status", {}, AbortSignal.timeout(5000)).catch(() => status);
  if (status) showIfChanged({ ...status, sources: status.sources.map((source) => source.name) });
});

addEventListener("hashchange", () => {
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  show();
});
document.querySelector("#sign-out").onclick = async () => {
  await fetch("/sign-out", { method: "POST" });
  location.reload();
};

// The Strangers screen: those of a results folder, and those whom a watch has kept in the gallery.
import { get } from "./api.js";
import { cardGrid } from "./cards.js";
import { empty, fill, h, problemLine } from "./dom.js";
import { keepLoaded } from "./polling.js";
import { lastSeen, openStranger, strangerCard } from "./stranger.js";

export function strangersScreen(status, signal) {
  const option = ["A stranger's face is stored only by a watch with ", h("code", "--keep-faces DAYS"), "."];
  const visitors = section("visitors", signal, status.keeps_faces ? "They come here when their visit ends." : option);
  if (!status.has_results) return h("div.stack", h("h1", "Strangers"), visitors);
  const folder = section("strangers", signal, "Everybody in this results folder has a name.");
  const parts = [h("h2", "In the results folder"), folder, h("h2", "From the cameras"), visitors];
  return h("div.stack", h("h1", "Strangers"), parts);
}

function section(place, signal, advice) {
  let all = [];
  const open = (label) => openStranger(place, all.find((stranger) => stranger.label === label), all);
  const shown = cardGrid(open), aside = cardGrid(open), problem = problemLine(), summary = h("summary");
  const nobody = empty("No strangers are kept", advice), details = h("details", { hidden: true }, summary, aside);
  const isAside = (stranger) => stranger.ignored || stranger.motionless;
  nobody.hidden = true;

  keepLoaded(signal, problem, async () => {
    all = await get(`kept/${place}`);
    if (place === "visitors") all.sort((one, other) => lastSeen(other) - lastSeen(one));
    shown.show(all.filter((each) => !isAside(each)).map((each) => strangerCard(place, each)));
    aside.show(all.filter(isAside).map((each) => strangerCard(place, each)));
    fill(summary, `Ignored or motionless (${all.filter(isAside).length})`);
    [nobody.hidden, details.hidden] = [all.length > 0, !all.some(isAside)];
  });
  return h("div.stack", problem, nobody, shown, details);
}

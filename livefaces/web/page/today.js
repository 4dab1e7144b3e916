// The Today screen: a row for each person, on today or another day.
import { address, get } from "./api.js";
import { empty, fill, h, onChange, problemLine } from "./dom.js";
import { keepLoaded } from "./polling.js";
import { counted, duration } from "./words.js";

export function todayScreen(status, signal) {
  const date = h("input", { type: "date", value: status.today, max: status.today, ariaLabel: "Day" });
  const title = h("h1", "Today"), content = h("div.stack"), problem = problemLine();
  const download = h("a.button", { download: "", hidden: true }, "Download CSV");
  const chosen = () => (date.validity.valid && date.value >= "1971" ? date.value : status.today);
  const unlogged = status.sources.length > 0 && !status.keeps_sightings;
  const advice = () => ["Visits are logged only by a watch with ", h("code", "--keep-sightings DAYS"), "."];

  const draw = onChange(({ day, rows }) => {
    const isToday = day === status.today, here = rows.filter((row) => row.here).length;
    fill(title, isToday ? "Today" : new Date(`${day}T12:00`).toLocaleDateString([], { dateStyle: "full" }));
    Object.assign(download, { href: address("days.csv", { since: day, until: day }), hidden: !rows.length });
    if (!rows.length) {
      const text = status.keeps_sightings ? "Each person gets a row here when they are recognised." : advice();
      return fill(content, empty(isToday ? "No visits are logged today" : "No visits are logged on this day", text));
    }
    const summary = counted(rows.length, "person", "people") + (isToday ? `, ${here} here now` : "");
    fill(content, h("p.faint", summary), h("div.panel", table(rows)), unlogged && h("p.faint", advice()));
  });

  date.onchange = keepLoaded(signal, problem, async () => {
    const day = chosen(), rows = await get("days", { since: day, until: day });
    if (day === chosen()) draw({ day, rows });
  });
  return h("div.stack", h("div.row", title, h("div.row", date, download)), problem, content);
}

function table(rows) {
  const head = h("tr", ["Name", "First", "Last", "Time", "Visits"].map((text) => h("th", { scope: "col" }, text)));
  const line = (row) => h(
    "tr",
    h("td", h(row.number ? "strong.stranger" : "strong", row.name)),
    h("td", row.first.slice(11, 16)),
    h("td", row.here ? h("span.badge.known", "here") : row.last.slice(11, 16)),
    h("td", duration(row.seconds)),
    h("td", String(row.visits)),
  );
  return h("table", h("thead", head), h("tbody", rows.map(line)));
}

// One kept stranger: their appearances, and the verbs.
import { address, erase, post } from "./api.js";
import { chooseCard, confirmThen, erased, openDialog, submitButton } from "./dialog.js";
import { button, face, h } from "./dom.js";
import { enrolOrAsk, nameField } from "./naming.js";
import { counted, duration, fileName, moment, timecode, timeOrDay } from "./words.js";

const NOUNS = { visitors: "visit", strangers: "appearance" };
const FACES_A_ROW = 4;

export const lastSeen = (stranger) => Math.max(...stranger.appearances.map((each) => each.end));

export function strangerCard(place, stranger) {
  const { number, label, samples, appearances, ignored } = stranger;
  const extent = place === "visitors" ? timeOrDay(1000 * lastSeen(stranger)) : duration(stranger.seconds);
  return {
    picture: samples > 0 && address(`kept/${place}/${number}/face`, { appearance: appearances[0].id }),
    title: label,
    note: ignored ? "ignored" : `${counted(appearances.length, NOUNS[place])} · ${extent}`,
  };
}

export function openStranger(place, stranger, everybody) {
  const { number, label, appearances, ignored } = stranger, path = `kept/${place}/${number}`, noun = NOUNS[place];
  const others = everybody.filter((each) => each.number !== number), field = nameField("", false);
  const list = h("ul", { onchange: update }, appearances.map((each) => row(place, stranger, each)));
  const ticked = () => [...list.querySelectorAll(":checked")].map((box) => Number(box.value));
  const nameButton = submitButton("Name"), splitButton = button("Split", () => dialog.attempt(split));
  const verbs = h(
    "div.row",
    others.length > 0 && button("Merge", merge),
    appearances.length > 1 && splitButton,
    button(ignored ? "Stop ignoring" : "Ignore", () => dialog.attempt(ignore)),
    button("Forget", forget, ".danger"),
  );
  const notes = [
    stranger.status === "unclear" && "They resemble somebody who is enrolled.",
    stranger.expires && `Their face is kept until ${moment(1000 * stranger.expires)}.`,
    appearances.length > 1 && `If some ${noun}s are somebody else's, tick those, and split them off or name them.`,
    !stranger.samples && "No face was kept. To name them, process the videos again with --keep-faces.",
  ];
  const naming = stranger.samples > 0 && h("div.row.naming", field, nameButton);
  const content = [naming, verbs, h("p.faint", notes.filter(Boolean).join(" ")), list];
  const dialog = openDialog(label, content, [], name);
  update();

  function update() {
    const count = ticked().length;
    nameButton.textContent = count ? `Name ${counted(count, noun)}` : "Name";
    splitButton.disabled = !count || count === appearances.length;
  }

  function name() {
    const body = { name: field.control.value, appearances: ticked() };
    const later = place === "strangers" ? " Run the same process command again to update its files." : "";
    return enrolOrAsk(body.name, (force) => post(`${path}/name`, { ...body, force }), later);
  }

  async function split() {
    return `Split off as ${(await post(`${path}/split`, { appearances: ticked() })).label}.`;
  }

  async function ignore() {
    await post(`${path}/ignore`, { ignored: !ignored });
    return ignored ? `No longer ignoring ${label}.` : `Ignoring ${label}: this face raises no more alerts.`;
  }

  function merge() {
    const cards = others.map((each) => strangerCard(place, each));
    const choice = chooseCard(`Merge ${label}`, "Choose who is the same person.", cards, (into) => {
      choice.attempt(async () => {
        await post(`${path}/merge`, { into: others.find((each) => each.label === into).number });
        return `Merged ${label} into ${into}.`;
      });
    });
  }

  function forget() {
    const change = async () => erased(label, await erase(path));
    confirmThen(`Forget ${label}?`, "This erases their faces for good.", "Forget", change);
  }
}

function row(place, { number, samples, appearances }, { id, source, start, end }) {
  const when = place === "visitors" ? moment(1000 * start) : timecode(start);
  const box = appearances.length > 1 && h("input", { type: "checkbox", value: id });
  const faces = Array.from({ length: Math.min(samples, FACES_A_ROW) }, (_, index) => {
    const picture = face(address(`kept/${place}/${number}/face`, { appearance: id, index }));
    return Object.assign(picture, { onerror: () => picture.remove() }); // a short appearance has fewer
  });
  const facts = h("small", `${fileName(source)} at ${when}, for ${duration(end - start)}`);
  return h("li", h("label.stack", h("span.row", box, facts), h("span.faces", faces)));
}

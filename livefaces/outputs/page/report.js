// Lists the people. Every list grows only when asked, so that thousands of photos still make a small page.

const FIRST = { cards: 30, videos: 3, times: 6, photos: 6 };
const MOST_AT_ONCE = 200;

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children); // a string goes in as text
  return element;
}

function list(parent, items, first, noun, build) {
  const more = make("button", { className: "more" });
  let shown = 0;
  const add = (count) => {
    const added = items.slice(shown, (shown += count)).map(build);
    const left = items.length - shown;
    more.before(...added);
    more.textContent = left > MOST_AT_ONCE ? `${MOST_AT_ONCE} more of ${left} ${noun}` : `${left} more ${noun}`;
    if (left <= 0) more.remove();
    return added[0];
  };
  more.onclick = () => {
    const next = add(MOST_AT_ONCE);
    (next.querySelector("button") ?? next).focus();
  };
  parent.replaceChildren(more);
  add(items.length > first + 1 ? first : items.length); // a button for one more would take its room
  return parent;
}

function choice(card, place, properties, ...children) {
  const button = make("button", properties, ...children);
  button.onclick = () => show(button, card.label, place);
  return button;
}

// A long path loses its beginning, and not the file's own name.
function fileName(file) {
  return make("span", { className: "file", title: file.name }, make("bdi", { dir: "ltr" }, file.name));
}

function videoRow(card, { file: number, spans }) {
  const file = files[number];
  const share = (seconds) => `${(100 * seconds) / Math.max(file.end - file.start, 0.001)}%`;
  const bars = make("div", { className: "bars", ariaHidden: "true" }); // the times below do the same by keyboard
  for (const [start, end, title] of spans) {
    bars.append(make("span", { title, style: `left: ${share(start - file.start)}; width: ${share(end - start)}` }));
  }
  bars.onclick = (event) => {
    const { left, width } = bars.getBoundingClientRect();
    const time = file.start + ((event.clientX - left) / width) * (file.end - file.start);
    const distances = spans.map(([start, end]) => Math.max(start - time, time - end, 0));
    const nearest = distances.indexOf(Math.min(...distances));
    show(bars.children[nearest], card.label, { file: number, time: spans[nearest][0] });
  };
  const length = make("span", {}, file.partial ? `${file.length}, partial` : file.length);
  const times = make("div", { className: "choices times", role: "group", ariaLabel: `${card.label} in ${file.name}` });
  list(times, spans, FIRST.times, "times", ([time, , text]) => choice(card, { file: number, time }, {}, text));
  return make("div", { className: "video" }, make("div", { className: "line" }, fileName(file), length), bars, times);
}

function photoList(card) {
  const photos = make("div", { className: "choices photos", role: "group", ariaLabel: `Photos of ${card.label}` });
  return list(photos, card.photos, FIRST.photos, "photos", (at) => choice(card, at, {}, fileName(files[at.file])));
}

// A face that is not stored is cut from its file once it scrolls into view, one file at a time.
let cutting = Promise.resolve();
const inView = new Set();
const watcher = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) {
    inView[isIntersecting ? "add" : "delete"](target);
    if (isIntersecting) cutting = cutting.then(() => inView.delete(target) && drawFace(target));
  }
});

async function drawFace(canvas) {
  watcher.unobserve(canvas);
  try {
    await cutFace(canvas, canvas.place);
    canvas.classList.add("drawn");
  } catch (error) {
    if (canvas.parentElement.children.length > 1) canvas.remove();
    else canvas.replaceWith(make("span", { title: error.message }, "No preview"));
  }
}

function faces(card) {
  const stored = card.thumbnails.map((src) => make("img", { src, alt: "" }));
  const cut = stored.length ? [] : card.best.map((place) => make("canvas", { width: 138, height: 168, place }));
  cut.forEach((canvas) => watcher.observe(canvas));
  return choice(card, card.best[0], { className: "faces", ariaLabel: `Show ${card.label}` }, ...stored, ...cut);
}

function article(card) {
  const totals = card.totals.map((total) => total.replaceAll(" ", "\u00a0")).join("\u00a0· "); // wraps between them
  const heading = make("div", {}, make("h3", { dir: "auto" }, card.label), make("p", {}, totals));
  const element = make("article", { className: card.status }, make("div", { className: "who" }, heading, faces(card)));
  if (card.command) element.append(make("code", {}, card.command));
  element.append(list(make("div"), card.videos, FIRST.videos, "videos", (video) => videoRow(card, video)));
  element.append(photoList(card));
  return element;
}

function plain(text) {
  return text.normalize("NFKD").replace(/\p{Diacritic}/gu, "").toLowerCase().trim();
}

function listPeople(typed) {
  watcher.disconnect();
  inView.clear();
  const wanted = plain(typed);
  let found = 0;
  for (const parent of document.querySelectorAll(".cards")) {
    const cards = sections[parent.dataset.title].filter((card) => plain(card.label).includes(wanted));
    cards.sort((a, b) => (plain(b.label) === wanted) - (plain(a.label) === wanted)); // stranger 1 before stranger 10
    list(parent, cards, FIRST.cards, "faces", article).parentElement.hidden = !cards.length;
    found += cards.length;
  }
  document.getElementById("nobody").textContent = found ? "" : `No name here contains “${typed.trim()}”.`;
}

document.getElementById("search").addEventListener("input", (event) => listPeople(event.target.value));
listPeople("");

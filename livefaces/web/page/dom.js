// Elements are built from nodes and strings, never from markup, so a name is always text.

/** `kind` is a tag with its classes, such as "p.faint". `properties` may be left out. */
export function h(kind, ...children) {
  const [tag, ...classes] = kind.split(".");
  const properties = children[0]?.constructor === Object ? children.shift() : {};
  const element = Object.assign(document.createElement(tag), tag === "button" ? { type: "button" } : {}, properties);
  element.classList.add(...classes);
  return fill(element, children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return element;
}

export const button = (text, onclick, classes = "") => h(`button${classes}`, { onclick }, text);
export const empty = (title, ...advice) => h("div.panel.empty.stack", h("h2", title), h("p", advice));
export const problemLine = () => h("p.problem", { role: "alert" });
export const face = (src) => h("img.face", { loading: "lazy", alt: "", src });

/** Calls `draw` only when its argument has changed, so that polling neither flickers nor takes the focus. */
export function onChange(draw) {
  let last;
  return (data) => {
    if (last !== (last = JSON.stringify(data))) draw(data);
  };
}

let toastTimer;
export function toast(text) {
  const line = fill(document.querySelector("#toast"), text);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => fill(line), 6000);
}

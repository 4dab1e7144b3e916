// The HTTP API, and whether the server is there.
import { sentence } from "./words.js";

export function address(path, query = {}) {
  return `/api/${path}?${new URLSearchParams(query)}`.replace(/\?$/, "");
}

export const get = (path, query, signal) => request(address(path, query), { signal });
export const erase = (path, query) => request(address(path, query), { method: "DELETE" });

export function post(path, body) {
  if (body instanceof FormData) return request(address(path), { method: "POST", body });
  const headers = { "Content-Type": "application/json" };
  return request(address(path), { method: "POST", headers, body: JSON.stringify(body) });
}

async function request(url, options) {
  const banner = document.querySelector("#offline");
  let answer, content;
  try {
    answer = await fetch(url, options);
    content = await answer.json();
  } catch {
    banner.hidden = false;
    throw Object.assign(new Error("The server does not answer."), { reason: "offline" });
  }
  banner.hidden = true;
  if (answer.status === 401) location.reload(); // which brings the sign-in
  if (answer.ok) return content;
  throw Object.assign(new Error(sentence(content.error)), { reason: content.reason, person: content.name });
}

// What both pages share. A person's text only ever becomes a text node.

const MOST_ZOOM = 6; // beyond it a small image is only a blur

export const $ = (id) => document.getElementById(id);
export const number = (value) => value.toLocaleString("en");
export const fileName = (path) => path.split(/[\\/]/).pop();

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function thumbnail(image) {
  return element("img", { loading: "lazy", src: `${image.url}/small`, alt: "", title: image.path });
}

export function tell(text, bad = false) {
  $("notice").textContent = text;
  $("notice").className = bad ? "warning" : "";
}

export async function call(path, body) {
  const headers = { "Content-Type": "application/json" };
  const post = body && { method: "POST", headers, body: JSON.stringify(body) };
  const response = await fetch(`/api/${path}`, post).catch(() => {
    throw new Error("The server has stopped. Start it again: every confirmed answer is saved.");
  });
  const result = await response.json();
  if (!response.ok) throw Object.assign(new Error(result.error), { status: response.status });
  return result;
}

// Resolves once the image can be seen, so that no key answers for one that is not there yet.
export async function show(img, image) {
  Object.assign(img, { src: `${image.url}/large`, title: image.path, hidden: false });
  await img.decode().catch(() => tell(`Cannot read ${image.path}.`, true));
  img.style.maxWidth = `${MOST_ZOOM * img.naturalWidth}px`;
}

// One action at a time: a second key press must not land on an image that nobody has seen.
export async function act(action) {
  if (document.body.ariaBusy === "true") return;
  document.body.ariaBusy = "true";
  try {
    await action();
  } catch (error) {
    tell(error.message, true);
  } finally {
    document.body.ariaBusy = "false";
  }
}

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") document.activeElement.blur();
  const typing = event.target.matches("input") || document.querySelector("dialog[open]");
  if (typing || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  const key = event.key.toLowerCase();
  const target = document.querySelector(`[data-key="${CSS.escape(key)}"]:not([hidden])`);
  if (!target) return;
  event.preventDefault();
  target.matches("input") ? target.focus() : target.click();
});

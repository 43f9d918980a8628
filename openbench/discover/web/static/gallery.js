// The classes found so far, and the dialog that shows, renames and merges one.

import { $, call, element, number, tell, thumbnail } from "./page.js";

let actions;
let opened; // a class's name, or null for the unsure images
let names = [];
let tiles = new Map();

const folded = (name) => name.normalize("NFKC").trim().replace(/\s+/g, " ").toLowerCase();
const mergeTarget = () =>
  names.find((name) => name !== opened && folded(name) === folded($("new-name").value));

async function showMore() {
  const query = opened === null ? "" : `?${new URLSearchParams({ label: opened })}`;
  const { images, more } = await call(`members/${$("members").children.length}${query}`);
  for (const image of images) {
    const onclick = () => {
      $("class").close();
      scrollTo(0, 0);
      actions.review(image.id);
    };
    const properties = { className: "tile", ariaLabel: `Change ${image.path}`, onclick };
    $("members").append(element("button", properties, thumbnail(image)));
  }
  $("more").hidden = !more;
}

function open(name) {
  opened = name;
  $("class-title").textContent = name ?? "Unsure";
  $("renaming").hidden = name === null;
  $("new-name").value = "";
  $("rename").textContent = "Rename";
  $("members").replaceChildren();
  $("more").onclick();
  $("class").showModal();
}

// Tiles are kept from one answer to the next, since a project may have thousands.
function tile(name, size, first) {
  const key = JSON.stringify([name, first?.url]);
  const made =
    tiles.get(key) ??
    element(
      "button",
      { className: "tile", title: name ?? "Unsure", onclick: () => open(name) },
      first ? thumbnail(first) : element("i", {}, "?"),
      element("span", {}, element("b", {}, name ?? "Unsure"), element("small", {})),
    );
  const count = made.querySelector("small");
  if (count.textContent !== number(size)) count.textContent = number(size);
  return [key, made];
}

export function showGallery({ classes, unsure }) {
  const now = classes.map(({ name, size, first }) => tile(name, size, first)).reverse();
  if (unsure) now.push(tile(null, unsure));
  if (now.map(([key]) => key).join() === [...tiles.keys()].join()) return;
  tiles = new Map(now);
  names = classes.map(({ name }) => name);
  $("gallery").replaceChildren(...tiles.values());
  $("names").replaceChildren(...names.map((value) => element("option", { value })));
}

export function watchGallery(handlers) {
  actions = handlers;
  $("more").onclick = () => showMore().catch((error) => tell(error.message, true));
  $("new-name").oninput = () => {
    $("rename").textContent = mergeTarget() ? `Merge into ${mergeTarget()}` : "Rename";
  };
  $("renaming").onsubmit = (event) => {
    event.preventDefault();
    $("class").close();
    actions.rename(opened, mergeTarget() ?? $("new-name").value, Boolean(mergeTarget()));
  };
}

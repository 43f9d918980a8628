// Putting a stream method's questions, as they come.

import { $, act, call, element, fileName, number, show, tell } from "./page.js";

const POLL_MILLISECONDS = 100;
let asked;

async function ask() {
  asked = undefined;
  $("yes-no").hidden = $("naming").hidden = $("photo").hidden = $("other").hidden = true;
  $("file").textContent = $("tag").textContent = $("other-tag").textContent = "";
  let state;
  for (;;) {
    state = await call("question");
    $("project").textContent = state.project;
    $("counts").textContent = `${number(state.images)} placed · ${number(state.answers)} answered`;
    if (state.id || state.done) break;
    $("prompt").textContent = "Placing images…";
    await new Promise((resume) => setTimeout(resume, POLL_MILLISECONDS));
  }
  const { image, other, names = [] } = state;
  $("left").hidden = !image;
  $("right").hidden = !other;
  if (state.done) return void ($("prompt").textContent = "Done. You can close this page.");

  await Promise.all([show($("photo"), image), other && show($("other"), other)]);
  $("file").textContent = fileName(image.path);
  $("tag").textContent = image.tag;
  $("other-tag").textContent = other?.tag ?? "";
  $("prompt").textContent = other ? "Same class?" : "Which class is it?";
  $("names").replaceChildren(...names.map((value) => element("option", { value })));
  $(other ? "yes-no" : "naming").hidden = false;
  $("name").value = "";
  $("name").focus();
  asked = state.id;
}

async function answer(text) {
  if (!asked) return;
  try {
    tell(`Saved: ${(await call("answer", { id: asked, answer: text })).answer}.`);
  } catch (error) {
    if (error.status !== 409) throw error;
    tell(error.message, true);
  }
  await ask();
}

$("yes").onclick = () => act(() => answer("yes"));
$("no").onclick = () => act(() => answer("no"));
$("naming").onsubmit = (event) => {
  event.preventDefault();
  act(() => answer($("name").value));
};
act(ask);

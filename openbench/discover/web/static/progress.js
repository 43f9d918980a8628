// The counts, the discovery curve and the advice on stopping.

import { $, number } from "./page.js";

const [LEFT, RIGHT, TOP, BOTTOM] = [36, 292, 10, 156];

function drawCurve({ found_at: firsts, labelled }) {
  const x = (labels) => LEFT + ((RIGHT - LEFT) * labels) / labelled;
  const y = (classes) => BOTTOM - ((BOTTOM - TOP) * classes) / firsts.length;
  const steps = firsts.map((first, index) => `H${x(first)}V${y(index + 1)}`).join("");
  const line = `M${LEFT} ${BOTTOM}${steps}H${RIGHT}`;
  $("line").setAttribute("d", line);
  $("area").setAttribute("d", `${line}V${BOTTOM}Z`);
  $("most-classes").textContent = firsts.length ? number(firsts.length) : "";
  $("most-labels").textContent = `${number(labelled)} labels`;
}

export function showProgress(progress) {
  const { classes, labelled, images, audit, audit_size: size } = progress;
  $("project").textContent = progress.project;
  $("counts").textContent =
    `${number(classes.length)} ${classes.length === 1 ? "class" : "classes"} · ` +
    `${number(labelled)} of ${number(images)} labelled`;
  $("rate").textContent = progress.rate;
  $("outlook").textContent = progress.outlook;
  $("warnings").textContent = [
    !progress.strategy_works && "The strategy has stopped: see the terminal.",
    progress.unreadable && `Unreadable files: ${number(progress.unreadable)}; status lists them.`,
    progress.missing && `Missing files: ${number(progress.missing)}.`,
  ].filter(Boolean).join(" ");
  Object.assign($("audit"), {
    textContent: `Audit ${size} random images`,
    value: size,
    hidden: !size || Boolean(audit && !audit.unseen),
  });
  drawCurve(progress);
}

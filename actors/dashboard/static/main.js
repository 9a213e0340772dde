// Joins the stream to the panels. The camera is drawn for each picture, and the rest a few times a second.

import { drawLegend, showCamera } from "./camera.js";
import { $ } from "./dom.js";
import { drawFeatures } from "./features.js";
import { watch } from "./link.js";
import { drawLists, showLink } from "./lists.js";
import { drawMap } from "./map.js";
import { take } from "./state.js";
import { drawSteering, toast } from "./steering.js";
import { drawTimeline } from "./timeline.js";

const PANELS_MS = 180;
const main = document.querySelector("main");
let panelsDue = 0;

function onPacket(packet) {
  take(packet);
  if (packet.hello) {
    Object.assign(main, { hidden: false, className: "" });
    drawLegend();
  }
  if (packet.camera) showCamera(packet.camera, packet.parts.jpeg);
  if (performance.now() >= panelsDue) {
    panelsDue = performance.now() + PANELS_MS;
    for (const draw of [drawSteering, drawLists, drawFeatures, drawMap, drawTimeline]) draw();
  }
}

function onLoss(problem) {
  main.className = "stale";
  showLink("no connection", "bad");
  toast(`${problem}: trying again`, true);
}

async function start() {
  await watch(onPacket, onLoss);
  if (sessionStorage.token) toast("That token is wrong", true);
  sessionStorage.removeItem("token");
  showLink("locked", "");
  main.hidden = $("stop").hidden = $("resume").hidden = true;
  $("sign-in").hidden = false;
  $("token").focus();
}

$("sign-in").onsubmit = (event) => {
  event.preventDefault();
  sessionStorage.token = $("token").value.trim();
  $("sign-in").reset();
  $("sign-in").hidden = true;
  start();
};

start();

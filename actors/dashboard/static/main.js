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

const PANELS = [drawSteering, drawLists, drawFeatures, drawMap, drawTimeline];
const PANEL_MS = 50;
const main = document.querySelector("main");
let turn = 0, owed = 0;

function onPacket(packet) {
  take(packet);
  if (packet.hello) {
    Object.assign(main, { hidden: false, className: "" });
    drawLegend();
    PANELS.forEach((draw) => draw());
  }
  if (packet.camera) showCamera(packet.camera, packet.parts.jpeg);
  owed = PANELS.length;
}

// One at a time, so that no picture waits for all of them.
setInterval(() => {
  if (!owed) return;
  owed--;
  PANELS[turn++ % PANELS.length]();
}, PANEL_MS);

function onLoss(problem) {
  owed = 0;
  main.className = "stale";
  showLink("no connection", "bad");
  toast(`${problem}: trying again`, true);
}

async function start() {
  await watch(onPacket, onLoss);
  owed = 0;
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

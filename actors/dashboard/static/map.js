// The egocentric map, unrolled: the robot's left is on the left, and behind it is at both ends.

import { $, INK, LINE, MUTED, TEXT, circle, dot, element, raster, shares, surface, wrap } from "./dom.js";
import { objects, people, state } from "./state.js";
import { lookAt } from "./steering.js";

const ELEVATION_DEG = 50;
const SOUND_KEPT_S = 10;
const SALIENT = [255, 190, 70], MOVING = [195, 166, 255], SEEN = [44, 57, 80], SOUND = "#58c7ff";
const BEARINGS = { 135: "135°", 90: "left", 45: "45°", 0: "ahead", "-45": "−45°", "-90": "right", "-135": "−135°" };

const KEY = { "seen lately": `rgb(${SEEN})`, salient: `rgb(${SALIENT})`, moving: `rgb(${MOVING})`, sound: SOUND };
$("map-legend").append(
  ...Object.entries(KEY).map(([name, color]) => element("span", {}, dot(color), name)),
  element("span", {}, "■ remembered object"),
  element("span", {}, "● person"),
);

export const swatch = (name) => (CSS.supports("color", name) ? name : MUTED);

function drawLayers({ pen, width, height }) {
  const { unseen, saliency, motion } = state.layers, [rows, columns] = state.map.shape, last = rows * columns - 1;
  const top = height / 2 - (90 * height) / (2 * ELEVATION_DEG);
  for (const paint of [
    (cell) => [...SEEN, 255 - unseen[cell]],
    (cell) => [...SALIENT, 1.5 * saliency[cell]],
    (cell) => [...MOVING, motion[cell] ** 2 / 255],
  ]) {
    // Rows count up and columns to the left, so the picture is the layer read backwards.
    pen.drawImage(raster(columns, rows, (cell) => paint(last - cell)), 0, top, width, height - 2 * top);
  }
}

export function drawMap() {
  const sheet = surface($("map")), { pen, width, height } = sheet, map = state.map ?? {};
  const xOf = (azimuth) => width * (0.5 - azimuth / 360), yOf = (elevation) => (height / 2) * (1 - elevation / ELEVATION_DEG);
  const at = (place) => [xOf(place.azimuth_deg), yOf(place.elevation_deg)];
  const write = (text, x, y, fillStyle) => {
    Object.assign(pen, { strokeStyle: INK, lineWidth: 3 }).strokeText(text, x, y, width / 3);
    Object.assign(pen, { fillStyle }).fillText(text, x, y, width / 3);
  };
  pen.textAlign = "center";
  if (map.shape) drawLayers(sheet);
  for (const [azimuth, name] of Object.entries(BEARINGS)) {
    Object.assign(pen, { fillStyle: `${LINE}90` }).fillRect(xOf(azimuth), 0, 1, height - 18);
    write(name, xOf(azimuth), height - 9, MUTED);
  }
  Object.assign(pen, { fillStyle: `${LINE}90` }).fillRect(0, height / 2, width, 1);

  const newestT = Math.max(...[...state.sounds.values()].map(({ t }) => t));
  for (const [id, sound] of state.sounds) {
    pen.globalAlpha = Math.max(1 - (state.t - sound.t) / SOUND_KEPT_S, 0);
    if (!pen.globalAlpha) state.sounds.delete(id);
    Object.assign(pen, { fillStyle: `${SOUND}60` }).fillRect(xOf(sound.azimuth_deg) - 3, 18, 6, height - 36);
    if (sound.t === newestT) write(sound.speech ? "voice" : "sound", xOf(sound.azimuth_deg), 10, SOUND);
  }
  pen.globalAlpha = 1;

  for (const shift of map.outline ? [-360, 0, 360] : []) {
    const middle = map.outline[1][0];
    pen.beginPath();
    for (const [azimuth, elevation] of map.outline) pen.lineTo(xOf(middle + wrap(azimuth - middle) + shift), yOf(elevation));
    pen.closePath();
    Object.assign(pen, { strokeStyle: `${TEXT}a0`, lineWidth: 1 }).stroke();
  }
  for (const region of map.regions ?? []) write(region.name, ...at(region), MUTED);
  const tracked = new Set(objects().map(({ id }) => id));
  for (const thing of map.things ?? objects()) {
    const [x, y] = at(thing), side = tracked.has(thing.id) ? 8 : 5;
    pen.beginPath();
    pen.rect(x - side / 2, y - side / 2, side, side);
    Object.assign(pen, { fillStyle: swatch(thing.color) }).fill();
    Object.assign(pen, { strokeStyle: tracked.has(thing.id) ? TEXT : MUTED, lineWidth: 1 }).stroke();
    if (thing.name) write(thing.name, x, y + 13, TEXT);
  }
  for (const person of people()) {
    const [x, y] = at(person);
    circle(pen, x, y, 5);
    Object.assign(pen, { fillStyle: state.hello.colors[person.eye_contact ? "eye_contact" : "person"] }).fill();
    write(person.name ?? person.id, x, y - 17, TEXT);
  }
  if (state.topics.fixation) {
    circle(pen, ...at(state.topics.fixation), 9);
    Object.assign(pen, { strokeStyle: state.hello.colors.fixation, lineWidth: 2 }).stroke();
  }
}

$("map").onclick = (event) => {
  const [x, y] = shares(event);
  if (state.steers) lookAt(360 * (0.5 - x), ELEVATION_DEG * (1 - 2 * y));
};
